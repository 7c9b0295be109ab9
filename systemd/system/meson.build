install_data('timerd.socket', install_dir: get_option('system_unit_dir'))
foreach unit : ['timerd.service', 'timerd-runner@.service']
  configure_file(input: unit + '.in', output: unit, configuration: unit_paths,
    install_dir: get_option('system_unit_dir'))
endforeach
