calendar = declare_dependency(dependencies: proto)
