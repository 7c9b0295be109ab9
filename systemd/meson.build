# systemd looks in lib/ only under these two prefixes; elsewhere (~/.local) it looks in share/.
user_unit_dir = get_option('user_unit_dir')
if user_unit_dir == ''
  is_system_prefix = get_option('prefix') in ['/usr', '/usr/local']
  user_unit_dir = (is_system_prefix ? 'lib' : get_option('datadir')) / 'systemd/user'
endif

helper_dir = get_option('libexecdir') / 'timerd'
install_data('after-upgrade', install_dir: helper_dir, install_mode: 'rwxr-xr-x')

# In a unit file, % starts a specifier.
unit_paths = {}
foreach name, folder : {'bindir': get_option('bindir'), 'helperdir': helper_dir}
  unit_paths += {name: (get_option('prefix') / folder).replace('%', '%%')}
endforeach

subdir('system')
subdir('user')
