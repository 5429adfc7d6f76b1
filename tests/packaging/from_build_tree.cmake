expect_consumer_works("-Dcostack_DIR=${BINARY_DIR}/lib/cmake/costack")
