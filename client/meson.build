subdir('lib')
subdir('cli')
