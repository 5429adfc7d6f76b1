#pragma once

#include <cstdint>

/// The fields of `google.protobuf.Struct`, `Value` and `ListValue`, each as its number and wire type.
namespace costack::pulumi::tag {

inline constexpr std::uint8_t varint = 0;
inline constexpr std::uint8_t fixed64 = 1;
inline constexpr std::uint8_t delimited = 2;

inline constexpr std::uint8_t struct_entry = 1 * 8 + delimited;
inline constexpr std::uint8_t entry_key = 1 * 8 + delimited;
inline constexpr std::uint8_t entry_value = 2 * 8 + delimited;
inline constexpr std::uint8_t list_item = 1 * 8 + delimited;

inline constexpr std::uint8_t null = 1 * 8 + varint;
inline constexpr std::uint8_t number = 2 * 8 + fixed64;
inline constexpr std::uint8_t string = 3 * 8 + delimited;
inline constexpr std::uint8_t boolean = 4 * 8 + varint;
inline constexpr std::uint8_t object = 5 * 8 + delimited;
inline constexpr std::uint8_t list = 6 * 8 + delimited;

}  // namespace costack::pulumi::tag
