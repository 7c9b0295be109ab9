install_data('timerd.socket', 'timerd-enabler.socket', install_dir: get_option('system_unit_dir'))
install_data('timerd.sysusers', rename: 'timerd.conf', install_dir: 'lib/sysusers.d')
foreach unit : ['timerd.service', 'timerd-enabler@.service', 'timerd-runner@.service',
    'timerd-schedules.service']
  configure_file(input: unit + '.in', output: unit, configuration: unit_paths,
    install_dir: get_option('system_unit_dir'))
endforeach
