costack_executable(policy_packs packs.cpp)
target_link_libraries(policy_packs PRIVATE costack::costack)

costack_test(policy
  SOURCES engine_test.cpp pulumi_test.cpp ../e2e/project.cpp ../e2e/session.cpp
  LIBRARIES costack::costack sdk_test_packages)
target_compile_definitions(test_policy PRIVATE
  E2E_SCENARIOS="$<TARGET_FILE:e2e_scenarios>" E2E_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  LANGUAGE_HOST="$<TARGET_FILE:pulumi-language-cpp>" PACK="$<TARGET_FILE:policy_packs>")
add_dependencies(test_policy e2e_scenarios policy_packs pulumi-language-cpp)
foreach(target IN ITEMS policy_packs test_policy)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

# The conformance suite takes each pack as a project of its own. They share one source, which then compiles once.
foreach(pack IN ITEMS analyze-stack config config-schema dryrun enforcement-config invalid remediate resource-metadata
                      simple stack-config stack-tags unknowns)
  file(CONFIGURE OUTPUT packs/${pack}/PulumiPolicy.yaml CONTENT "runtime: cpp\n")
  configure_file(pack.cmake.in packs/${pack}/CMakeLists.txt @ONLY)
endforeach()
