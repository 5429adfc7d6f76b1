#include "cli/tool/project_commands.hpp"
int main(int argc, char** argv) { return costack::tool::run_project_command(argc, argv, nullptr); }
