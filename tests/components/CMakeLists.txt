# Beside the language host, so that the CLI finds it on PATH.
costack_executable(pulumi-resource-shop plugin.cpp)
costack_executable(components_program program.cpp)
costack_executable(test_components callback_test.cpp served_test.cpp ../e2e/project.cpp ../e2e/session.cpp)
target_link_libraries(pulumi-resource-shop PRIVATE costack::costack)
target_link_libraries(components_program PRIVATE costack::costack)
target_link_libraries(test_components PRIVATE costack_test_support costack::value)
target_compile_definitions(test_components PRIVATE
  E2E_SCENARIOS="$<TARGET_FILE:components_program>" E2E_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  LANGUAGE_HOST="$<TARGET_FILE:pulumi-language-cpp>" SHOP_PLUGIN="$<TARGET_FILE:pulumi-resource-shop>")
foreach(target IN ITEMS pulumi-resource-shop components_program test_components)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
add_dependencies(test_components components_program pulumi-language-cpp pulumi-resource-shop)

foreach(part IN ITEMS callback served)
  add_test(NAME components.${part} COMMAND test_components --filenames-as-tags "[#${part}_test]")
endforeach()
