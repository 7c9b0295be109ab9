# timerctl has these too: it does the same for root, who needs no helper.
enabling_sources = files('account.c', 'unit.c')

enabler = executable('timerd-enabler', 'main.c', enabling_sources,
  include_directories: top_include,
  dependencies: libsystemd,
  install: true,
  install_dir: get_option('libexecdir') / 'timerd')
