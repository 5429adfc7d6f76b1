costack_library(value
  asset.cpp base64.cpp boost_json.cpp codec.cpp decoder.cpp json_read.cpp json_write.cpp map.cpp number.cpp
  own_output.cpp print.cpp property_path.cpp rewrite.cpp secrecy.cpp secret_filter.cpp shared.cpp text.cpp urn.cpp
  value.cpp version.cpp)
target_link_libraries(costack_value PUBLIC costack::async)
