#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>

#include <costack/async/input.hpp>
#include <costack/async/output.hpp>
#include <costack/value/codec.hpp>

// Outputs inside values. Marshalling waits for each, and puts what it ended with in its place.
namespace costack {
namespace detail {

class Session;
struct ResourceState;

/// An output, or a resource, that stands in a value.
struct Live final : Deferred {
  NodeRef node;
  Value (*encode)(const Node& settled) = nullptr;
  std::function<Value(const Value&)> finish;  // If set, changes what `encode` gives.
  mutable std::optional<Value> encoded;
  std::shared_ptr<ResourceState> resource;
};

[[nodiscard]] Value defer(Node& node, Value (*encode)(const Node& settled));
/// The output in `value`, or null if that is anything else.
[[nodiscard]] const Live* output_in(const Value& value);
/// The same output, but marshalled as what `change` gives for its value.
[[nodiscard]] Value defer(const Live& output, std::function<Value(const Value&)> change);

/// `value` as a `T`, once all the outputs in it have ended. See view.hpp.
template <class T>
[[nodiscard]] Output<T> resolve(Session* session, Value value, std::string name, std::source_location where);
/// Null unless `decoder` decodes for a deployment.
[[nodiscard]] Session* session_of(Decoder& decoder) noexcept;

template <class T>
struct InputCodec {
  static Value encode(const T& input) {
    return input.if_value() != nullptr ? to_value(*input.if_value()) : to_value(input.output());
  }

  template <class Held>
  static Result<T> decode_holding(const Value& value, Decoder& decoder) {
    if (value.is_deferred() || (value.contains_deferred() && !HoldsInputs<Held>)) {
      return success(T(detail::resolve<Plain<Held>>(session_of(decoder), value, decoder.path(), {})));
    }
    BOOST_OUTCOME_TRY(Held held, from_value<Held>(value, decoder));
    return success(T(std::move(held)));
  }
};

template <>
struct TextOf<Value> {
  static void collect(const Value& value, TextSink& sink);
};

template <>
struct TextOf<Map> {
  static void collect(const Map& map, TextSink& sink) { TextOf<Value>::collect(map, sink); }
};

template <class T>
  requires Tabled<T> && (!Described<T>)
struct TextOf<T> {
  static void collect(const T& record, TextSink& sink) {
    for_each_field<T>([&](std::string_view /*name*/, auto member) { detail::collect_text(record.*member, sink); });
  }
};

}  // namespace detail

template <class T>
struct Codec<Output<T>> {
  static Value encode(const Output<T>& output) {
    return detail::defer(detail::Access::node(output), []([[maybe_unused]] const detail::Node& settled) {
      if constexpr (std::is_void_v<T>) {
        return Value();
      } else {
        return to_value(detail::State<T>::value_of(settled));
      }
    });
  }
};

template <class T>
struct Codec<Input<T>> : detail::InputCodec<Input<T>> {
  static Result<Input<T>> decode(const Value& value, Decoder& decoder) {
    return Codec::template decode_holding<T>(value, decoder);
  }
};

template <class T>
struct Codec<Input<std::optional<T>>> : detail::InputCodec<Input<std::optional<T>>> {
  static Result<Input<std::optional<T>>> decode(const Value& value, Decoder& decoder) {
    return Codec::template decode_holding<std::optional<T>>(value, decoder);
  }
  static bool is_unset(const Input<std::optional<T>>& input) {
    return input.if_value() != nullptr && !input.if_value()->has_value();
  }
};

}  // namespace costack
