common_sources = files('describe.c', 'format.c', 'json.c', 'link.c', 'output.c')
