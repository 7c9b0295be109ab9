# systemd looks in lib/ only under these two prefixes; elsewhere (~/.local) it looks in share/.
user_unit_dir = get_option('user_unit_dir')
if user_unit_dir == ''
  is_system_prefix = get_option('prefix') in ['/usr', '/usr/local']
  user_unit_dir = (is_system_prefix ? 'lib' : get_option('datadir')) / 'systemd/user'
endif

# In a unit file, % starts a specifier.
unit_paths = {}
foreach folder : ['bindir', 'libexecdir']
  unit_paths += {folder: (get_option('prefix') / get_option(folder)).replace('%', '%%')}
endforeach

subdir('system')
subdir('user')

install_data('timerd-move-runners', install_dir: get_option('libexecdir'), install_mode: 'rwxr-xr-x')
