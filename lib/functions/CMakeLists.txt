find_path(COSTACK_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(COSTACK_UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

costack_library(functions command.cpp length.cpp text.cpp values.cpp)
target_include_directories(costack_functions SYSTEM PRIVATE "${COSTACK_OPENSSL_INCLUDE_DIR}"
                           "${COSTACK_UTF8PROC_INCLUDE_DIR}")
target_link_libraries(costack_functions PUBLIC costack_program
                      PRIVATE costack_provider "${COSTACK_CRYPTO_LIBRARY}" "${COSTACK_UTF8PROC_LIBRARY}")
