costack_library(stack_pulumi
  configuration.cpp driver.cpp event_log.cpp inline_program.cpp reporter.cpp selection.cpp stored_stack.cpp
  step_metadata.cpp strays.cpp survey.cpp workspace.cpp)
target_link_libraries(costack_stack_pulumi PUBLIC costack_engine PRIVATE costack_pulumi)
