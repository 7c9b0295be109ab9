subdir('lib')
subdir('enabler')
subdir('cli')
