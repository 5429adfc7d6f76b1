#include "tofu/msgpack.hpp"

#include <bit>
#include <cmath>
#include <optional>

#include <costack/value/json.hpp>

namespace costack::tofu {
namespace {

using enum Type::Kind;

// The first byte of an item. Where a run of tags differs in the width of what follows, this is the narrowest.
namespace tag {
constexpr unsigned nil = 0xc0;
constexpr unsigned no = 0xc2;
constexpr unsigned yes = 0xc3;
constexpr unsigned float32 = 0xca;
constexpr unsigned float64 = 0xcb;
constexpr unsigned unsigned8 = 0xcc;
constexpr unsigned signed8 = 0xd0;
constexpr unsigned signed64 = 0xd3;
constexpr unsigned fixed_extension = 0xd4;
constexpr unsigned small_negative = 0xe0;
}  // namespace tag

/// The tags of a kind of item that has a length.
struct Family {
  unsigned small;        ///< The tag for length 0, if small lengths are added to the tag.
  unsigned small_count;  ///< How many of those there are.
  unsigned sized;        ///< The first tag that a length follows. Each next one doubles its width, up to 4 bytes.
  unsigned narrowest;
};

constexpr Family texts{0xa0, 32, 0xd9, 1};
constexpr Family binaries{0, 0, 0xc4, 1};
constexpr Family extensions{0, 0, 0xc7, 1};
constexpr Family arrays{0x90, 16, 0xdc, 2};
constexpr Family maps{0x80, 16, 0xde, 2};

class Writer {
 public:
  void write(const Type& type, const Value& value) {
    if (value.is_null()) {
      put(tag::nil);
    } else if (value.is_computed()) {
      put(tag::fixed_extension, 0, 2);
    } else if (type.kind == dynamic) {
      const Value& inner = value.as_object().at("type");
      length(arrays, 2);
      bytes(binaries, to_json(inner).value());
      write(parse_type(inner), value.as_object().at("value"));
    } else if (type.kind == string) {
      bytes(texts, value.as_string());
    } else if (type.kind == number) {
      write(value.as_number());
    } else if (type.kind == boolean) {
      put(value.as_bool() ? tag::yes : tag::no);
    } else {
      length(type.is_mapping() ? maps : arrays, part_count(value));
      for (std::size_t i = 0; i < part_count(value); ++i) {
        if (type.is_mapping()) {
          bytes(texts, value.as_object().begin()[i].first);
        }
        write(type.part(i).type, part_at(value, i));
      }
    }
  }

  [[nodiscard]] std::string take() && { return std::move(out_); }

 private:
  // A fraction goes as decimal text, which a provider reads with 512 bits, as it would from a configuration.
  void write(const Number& value) {
    if (const std::optional<std::int64_t> integer = value.to_int64()) {
      if (*integer >= -32 && *integer < 128) {
        put(static_cast<unsigned>(*integer));
      } else {
        put(tag::signed64, static_cast<std::uint64_t>(*integer), 8);
      }
    } else if (value.is_finite()) {
      bytes(texts, value.to_string());
    } else {
      put(tag::float64, std::bit_cast<std::uint64_t>(value.nearest_double()), 8);
    }
  }

  void put(unsigned first, std::uint64_t rest = 0, unsigned width = 0) {
    out_ += static_cast<char>(first);
    while (width-- > 0) {
      out_ += static_cast<char>(rest >> (8 * width));
    }
  }

  void length(const Family& family, std::size_t size) {
    if (size < family.small_count) {
      put(family.small + static_cast<unsigned>(size));
      return;
    }
    unsigned first = family.sized;
    unsigned width = family.narrowest;
    for (; width < 4 && (size >> (8 * width)) != 0; width *= 2) {
      ++first;
    }
    put(first, size, width);
  }

  void bytes(const Family& family, std::string_view text) {
    length(family, text.size());
    out_ += text;
  }

  std::string out_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  Value read_all(const Type& type) {
    Value value = read(type, 0);
    require(rest_.empty(), "bytes follow the value");
    return value;
  }

 private:
  static void require(bool condition, const char* fault) {
    if (!condition) {
      throw Error::disclosed(Errc::type_mismatch, fault);
    }
  }

  Value read(const Type& type, std::size_t depth) {
    check_depth(depth);
    const unsigned first = next();
    if (first == tag::nil) {
      return {};
    }
    if (skip_extension(first)) {
      return Value::computed();
    }
    switch (type.kind) {
      case dynamic:
        return read_dynamic(first, depth);
      case string:
        return text(first);
      case number:
        return read_number(first);
      case boolean:
        require(first == tag::no || first == tag::yes, "expected a bool");
        return first == tag::yes;
      case map:
      case object:
        return read_mapping(type, first, depth);
      default:
        return read_sequence(type, first, depth);
    }
  }

  Value read_dynamic(unsigned first, std::size_t depth) {
    require(length(arrays, first) == 2, "expected a type and a value");
    Value type = parse_json(text(next())).value();
    Value value = read(parse_type(type), depth + 1);
    return value.is_null() || value.is_computed() ? value : Map{{"type", std::move(type)}, {"value", value}};
  }

  Value read_sequence(const Type& type, unsigned first, std::size_t depth) {
    const std::optional<std::size_t> size = length(arrays, first);
    require(size && (type.kind != tuple || size == type.members.size()), "expected an array, or one of another length");
    Array elements;
    for (std::size_t i = 0; i < *size; ++i) {
      elements.push_back(read(type.part(i).type, depth + 1));
    }
    return make_sequence(type, std::move(elements));
  }

  Value read_mapping(const Type& type, unsigned first, std::size_t depth) {
    const std::optional<std::size_t> size = length(maps, first);
    require(size.has_value(), "expected an object");
    Map::Entries entries;
    entries.reserve(type.members.size());
    for (std::size_t i = 0; i < *size; ++i) {
      const std::string_view key = text(next());
      const Member* member = type.kind == map ? type.members.data() : type.member(key);
      require(member != nullptr, "an object has an attribute that its type lacks");
      Value value = read(member->type, depth + 1);
      entries.emplace_back(key, value.is_null() ? absent_value(*member) : std::move(value));
    }
    Map result(std::move(entries));
    require(type.kind == map || result.size() == type.members.size(), "an object lacks an attribute");
    return result;
  }

  Number read_number(unsigned first) {
    if (first < 0x80 || first >= tag::small_negative) {
      return static_cast<std::int8_t>(first);
    }
    if (first >= tag::unsigned8 && first < tag::signed8) {
      return big_endian(1U << (first - tag::unsigned8));
    }
    if (first >= tag::signed8 && first <= tag::signed64) {
      const unsigned width = 1U << (first - tag::signed8);
      const unsigned spare = 64 - (8 * width);
      return static_cast<std::int64_t>(big_endian(width) << spare) >> spare;
    }
    if (first == tag::float32 || first == tag::float64) {
      const double real = first == tag::float64 ? std::bit_cast<double>(big_endian(8))
                                                : std::bit_cast<float>(static_cast<std::uint32_t>(big_endian(4)));
      require(!std::isnan(real), "expected a number");
      return real;
    }
    const std::optional<std::size_t> size = length(texts, first);
    const Result<Number> parsed = Number::parse(size ? take(*size) : "");
    require(parsed && parsed.value().is_finite(), "expected a number");
    return parsed.value();
  }

  // Every extension is an unknown. What some say of the value to come may be dropped.
  bool skip_extension(unsigned first) {
    const bool fixed = first >= tag::fixed_extension && first <= tag::fixed_extension + 4;
    const std::optional<std::size_t> size = fixed ? 1U << (first - tag::fixed_extension) : length(extensions, first);
    if (size) {
      take(*size + 1);
    }
    return size.has_value();
  }

  std::string_view text(unsigned first) {
    std::optional<std::size_t> size = length(texts, first);
    size = size ? size : length(binaries, first);
    require(size.has_value(), "expected a string");
    return take(*size);
  }

  /// Empty if `first` is of another family.
  std::optional<std::size_t> length(const Family& family, unsigned first) {
    if (first >= family.small && first < family.small + family.small_count) {
      return first - family.small;
    }
    for (unsigned sized = family.sized, width = family.narrowest; width <= 4; ++sized, width *= 2) {
      if (first == sized) {
        return big_endian(width);
      }
    }
    return std::nullopt;
  }

  unsigned next() { return static_cast<unsigned char>(take(1).front()); }

  std::uint64_t big_endian(unsigned width) {
    std::uint64_t value = 0;
    for (const char byte : take(width)) {
      value = (value << 8U) | static_cast<unsigned char>(byte);
    }
    return value;
  }

  std::string_view take(std::size_t size) {
    require(size <= rest_.size(), "the value ends early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

std::string to_msgpack(const Type& type, const Value& value) {
  Writer writer;
  writer.write(type, value);
  return std::move(writer).take();
}

Value from_msgpack(const Type& type, std::string_view bytes) { return Reader(bytes).read_all(type); }

}  // namespace costack::tofu
