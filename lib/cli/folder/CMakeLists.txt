costack_library(cli_folder commands.cpp console_host.cpp folder.cpp guard.cpp inspection.cpp transfer.cpp)
target_link_libraries(costack_cli_folder PRIVATE
  costack_cli costack_generate costack_hcl_functions costack_module costack_module_infer costack_module_state)
