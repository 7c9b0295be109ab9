install_data('timerd-fleet@.socket', install_dir: get_option('system_unit_dir'))
install_data('timerd-fleet.sysusers', rename: 'timerd-fleet.conf', install_dir: 'lib/sysusers.d')
foreach unit : ['timerd-fleet@.service', 'timerd-fleet-runner@.service']
  configure_file(input: unit + '.in', output: unit, configuration: unit_paths,
    install_dir: get_option('system_unit_dir'))
endforeach
