costack_library(policy judge.cpp review.cpp rules.cpp)
target_link_libraries(costack_policy PUBLIC costack_program)
