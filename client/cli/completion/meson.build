install_data('timerctl.bash',
  rename: 'timerctl', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('timerctl.fish', install_dir: get_option('datadir') / 'fish/vendor_completions.d')

# Under /usr, Debian's zsh does not look in the usual folder.
is_debian_system = get_option('prefix') == '/usr' and import('fs').exists('/etc/debian_version')
zsh_folder = is_debian_system ? 'vendor-completions' : 'site-functions'
install_data('timerctl.zsh',
  rename: '_timerctl', install_dir: get_option('datadir') / 'zsh' / zsh_folder)
