costack_library(program
  components.cpp foreign.cpp hook_table.cpp hooks.cpp monitor.cpp transforms.cpp
  config.cpp context.cpp declaration.cpp deploy.cpp edges.cpp invoke.cpp marshal.cpp mocks.cpp registration.cpp
  resource.cpp routing.cpp secret_guard.cpp session.cpp type_registry.cpp verdict.cpp view.cpp waiting.cpp
  ../sdk/arguments.cpp ../sdk/output.cpp ../sdk/resource.cpp)
target_link_libraries(costack_program PUBLIC costack::async costack::value)
