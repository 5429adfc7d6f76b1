set(check "${CMAKE_CURRENT_LIST_DIR}/all_headers")
set(arguments "$<TARGET_FILE:costack_tool>" "${COSTACK_PEERS_DIR}" "${CMAKE_CXX_COMPILER}"
              "-I${PROJECT_SOURCE_DIR}/include")

add_test(NAME sampled_headers COMMAND "${check}" sample ${arguments})
set_tests_properties(sampled_headers PROPERTIES TIMEOUT 1200)

# For `scripts/test --all-headers`.
add_custom_target(all_headers COMMAND "${check}" all ${arguments} DEPENDS costack_tool USES_TERMINAL VERBATIM)
