#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include <costack/value/value.hpp>

namespace costack::testing {

/// What a random value may hold besides JSON's kinds.
struct ValueShape {
  std::size_t depth = 4;
  bool secrets = true;
  bool unknowns = true;
  bool outputs = true;
  bool assets = true;  ///< And archives.
  bool resources = true;
  bool non_finite = true;    ///< NaN and the infinities.
  bool wide_numbers = true;  ///< Numbers that no double holds.
  bool raw_bytes = false;    ///< String values that are not UTF-8.

  /// All that JSON can hold, and no more.
  static ValueShape json() {
    return {.secrets = false,
            .unknowns = false,
            .outputs = false,
            .assets = false,
            .resources = false,
            .non_finite = false};
  }
};

/// Makes values that lean towards the awkward: empty and NUL-bearing keys, nulls in arrays, wrappers in wrappers.
class RandomValues {
 public:
  explicit RandomValues(std::mt19937_64& random, ValueShape shape = {}) : random_(&random), shape_(shape) {}

  Value value() { return value(shape_.depth); }
  Map map() { return map(shape_.depth); }

  /// Valid UTF-8.
  std::string text() {
    using namespace std::string_view_literals;
    static constexpr std::array pieces{"a"sv,
                                       "name"sv,
                                       "__"sv,
                                       "\0"sv,
                                       "\""sv,
                                       "\\"sv,
                                       "."sv,
                                       "["sv,
                                       "]"sv,
                                       "*"sv,
                                       " "sv,
                                       "\n"sv,
                                       "\x1b"sv,
                                       "0"sv,
                                       "é"sv,
                                       "€"sv,
                                       "😀"sv,
                                       "::"sv,
                                       "a longer run of text"sv};
    std::string result;
    for (std::size_t count = below(5); count > 0; --count) {
      result += pieces.at(below(pieces.size()));
    }
    return result;
  }

  Number number() {
    switch (below(shape_.wide_numbers ? 6 : 3)) {
      case 0:
        return static_cast<int>(below(2001)) - 1000;
      case 1: {
        const auto real = std::bit_cast<double>((*random_)());
        return std::isfinite(real) ? real : 0.5;
      }
      case 2: {
        static constexpr std::array<double, 8> edges{0.1, -0.0, 0x1p53, 0x1p63, 5e-324, NAN, INFINITY, -INFINITY};
        return edges.at(below(shape_.non_finite ? 8 : 5));
      }
      case 3:
        return static_cast<std::int64_t>((*random_)());
      case 4:
        return (*random_)();
      default: {
        const std::string whole = std::to_string((*random_)());
        return Number::parse(whole + "." + std::to_string((*random_)())).value();
      }
    }
  }

  Urn urn() { return Urn::make("dev", "app", {}, "test:index:Thing", "thing" + std::to_string(below(20))); }

 private:
  std::size_t below(std::size_t bound) { return (*random_)() % bound; }
  bool coin() { return below(2) == 0; }

  Value value(std::size_t depth) {
    switch (below(depth == 0 ? 7 : 16)) {
      case 0:
        return {};
      case 1:
        return coin();
      case 2:
        return number();
      case 3:
        return shape_.raw_bytes && coin() ? text() + "\xff\x8b" : text();
      case 4:
        return shape_.unknowns ? Value::computed() : Value(number());
      case 5:
        return shape_.assets ? Value(asset()) : Value(text());
      case 6:
        return shape_.resources ? Value(reference()) : Value(text());
      case 7:
        return shape_.assets ? Value(archive(depth - 1)) : Value(array(depth));
      case 8:
        return shape_.secrets ? Value::secret(value(depth - 1)) : Value(array(depth));
      case 9:
        return shape_.outputs ? output(depth) : Value(map(depth));
      default:
        return coin() ? Value(array(depth)) : Value(map(depth));
    }
  }

  Array array(std::size_t depth) {
    Array items;
    for (std::size_t count = below(5); count > 0; --count) {
      items.push_back(value(depth - 1));
    }
    return items;
  }

  Map map(std::size_t depth) {
    Map entries;
    for (std::size_t count = depth == 0 ? 0 : below(5); count > 0; --count) {
      std::string key = text();
      entries.set(std::move(key), value(depth - 1));
    }
    return entries;
  }

  Value output(std::size_t depth) {
    OutputValue result{.secret = shape_.secrets && coin()};
    if (!shape_.unknowns || below(4) != 0) {
      result.value = value(depth - 1);
    }
    for (std::size_t count = below(3); count > 0; --count) {
      result.dependencies.push_back(urn());
    }
    return Value::output(std::move(result));
  }

  std::string hash() { return coin() ? "" : std::to_string((*random_)()); }

  Asset asset() {
    const Asset result = coin()   ? Asset::from_text(text())
                         : coin() ? Asset::from_path("files/" + text())
                                  : Asset::from_uri("file:///" + text());
    return result.with_hash(hash());
  }

  Archive archive(std::size_t depth) {
    if (coin()) {
      const Archive result = coin() ? Archive::from_path("files/" + text()) : Archive::from_uri("file:///" + text());
      return result.with_hash(hash());
    }
    Archive::Assets assets;
    for (std::size_t count = below(3); count > 0; --count) {
      std::string name = text();
      assets.emplace(std::move(name), depth > 0 && coin() ? AssetOrArchive(archive(depth - 1)) : asset());
    }
    return Archive::from_assets(std::move(assets)).with_hash(hash());
  }

  ResourceReference reference() {
    ResourceReference result{.urn = urn(), .package_version = coin() ? "" : "1.2.3"};
    if (coin()) {
      result.id = shape_.unknowns && coin() ? Value::computed() : Value("id-" + text());
    }
    return result;
  }

  std::mt19937_64* random_;
  ValueShape shape_;
};

inline Value random_value(std::mt19937_64& random, ValueShape shape = {}) {
  return RandomValues(random, shape).value();
}
inline Map random_map(std::mt19937_64& random, ValueShape shape = {}) { return RandomValues(random, shape).map(); }

}  // namespace costack::testing
