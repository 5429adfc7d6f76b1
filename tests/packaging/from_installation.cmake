expect(SUCCESS "bin/pulumi-language-cpp" "${CMAKE_COMMAND}" --install "${BINARY_DIR}" --prefix "${scratch}/first")
file(RENAME "${scratch}/first" "${scratch}/moved prefix")
expect_consumer_works("-DCMAKE_PREFIX_PATH=${scratch}/moved prefix")
