manual_pages = []
scdoc = find_program('scdoc', native: true, required: false)
if not scdoc.found()
  warning('scdoc is missing, so the manual pages will not be built')
  subdir_done()
endif

foreach page : ['timerctl.1', 'libtimerd.3', 'timerd.8'] + (has_fleet ? ['timerd-fleet.8'] : [])
  manual_pages += custom_target(page,
    input: 'man' / page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
