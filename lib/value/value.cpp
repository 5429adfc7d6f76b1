#include <algorithm>
#include <bit>

#include <costack/value/value.hpp>

#include "value/depth.hpp"

namespace costack {
namespace {

static_assert(sizeof(Value) == 16);

template <class T>
struct Box final : detail::Payload {
  explicit Box(T&& contents) noexcept : boxed(std::move(contents)) {}

  T boxed;
};

template <class T>
const T& inside(const detail::Payload* payload) noexcept {
  return static_cast<const Box<T>*>(payload)->boxed;
}

void expect_kind(const Value& value, Value::Kind expected) {
  if (value.kind() != expected) [[unlikely]] {
    throw Error::disclosed(Errc::type_mismatch,
                           "expected " + std::string(kind_name(expected)) + ", got " + value.type_string());
  }
}

// What `value` directly wraps, if it is a secret or a known output.
const Value* wrapped_by(const Value& value) noexcept {
  if (value.is_secret()) {
    return &value.as_secret();
  }
  return value.is_output() && value.as_output().value ? &*value.as_output().value : nullptr;
}

}  // namespace

Deferred::~Deferred() = default;

// What a value caches about itself and all that it encloses.
struct Value::Summary {
  unsigned contents = 0;
  std::size_t depth = 0;

  void enclose(const Value& child) noexcept {
    contents |= child.contents();
    depth = std::max(depth, child.depth() + 1);
  }
};

template <class T>
void Value::box(Kind kind, T boxed, Summary summary) {
  detail::check_depth(summary.depth);
  cell_.wide.payload = new Box<T>(std::move(boxed));
  cell_.wide.kind = kind;
  cell_.wide.form = form_payload;
  cell_.wide.contents = static_cast<std::uint16_t>(summary.contents);
  cell_.wide.depth = static_cast<std::uint32_t>(summary.depth);
}

template <class T>
const T& Value::unbox(Kind expected) const {
  expect_kind(*this, expected);
  return inside<T>(cell_.wide.payload);
}

void Value::hold_text(std::string_view text) {
  if (text.size() <= short_capacity) {
    cell_.text = {Kind::string, static_cast<std::uint8_t>(text.size()), {}};
    std::copy(text.begin(), text.end(), cell_.text.characters.begin());
  } else {
    cell_.wide.payload = detail::TextPayload::make({text});
    cell_.wide.kind = Kind::string;
    cell_.wide.form = form_payload;
  }
}

void Value::hold_text(const char* text) {
  if (text != nullptr) {
    hold_text(std::string_view(text));
  }
}

void Value::hold(const Number& number) {
  cell_.wide.kind = Kind::number;
  if (const auto* integer = std::get_if<std::int64_t>(&number.held_)) {
    cell_.wide.form = form_integer;
    cell_.wide.integer = *integer;
  } else if (const auto* real = std::get_if<double>(&number.held_)) {
    cell_.wide.form = form_real;
    cell_.wide.real = *real;
  } else {
    box(Kind::number, number, {});
  }
}

void Value::hold(Array&& items) {
  Summary summary{.depth = 1};
  for (const Value& item : items) {
    summary.enclose(item);
  }
  box(Kind::array, std::move(items), summary);
}

void Value::hold(Map&& entries) {
  Summary summary{.depth = 1};
  for (const auto& [key, value] : entries) {
    summary.enclose(value);
  }
  box(Kind::object, std::move(entries), summary);
}

void Value::hold(Asset&& asset) { box(Kind::asset, std::move(asset), {}); }

void Value::hold(Archive&& archive) {
  const Summary summary{.depth = archive.depth()};
  box(Kind::archive, std::move(archive), summary);
}

void Value::hold(ResourceReference&& reference) {
  Summary summary{.contents = holds_resources};
  summary.enclose(reference.id);
  summary.contents &= ~unsigned{holds_unknowns};
  box(Kind::resource, std::move(reference), summary);
}

Value Value::secret(Value value) {
  if (value.is_secret()) {
    return value;
  }
  Summary summary{.contents = holds_secrets};
  summary.enclose(value);
  Value result;
  result.box(Kind::secret, std::move(value), summary);
  return result;
}

Value Value::computed() noexcept {
  Value result;
  result.cell_.wide.kind = Kind::computed;
  result.cell_.wide.contents = holds_unknowns;
  return result;
}

Value Value::output(OutputValue output) {
  std::vector<Urn>& dependencies = output.dependencies;
  std::sort(dependencies.begin(), dependencies.end());
  dependencies.erase(std::unique(dependencies.begin(), dependencies.end()), dependencies.end());

  Summary summary{.contents = holds_outputs | (output.secret ? holds_secrets : 0U)};
  summary.enclose(output.value.value_or(computed()));
  Value result;
  result.box(Kind::output, std::move(output), summary);
  return result;
}

Value Value::deferred(std::shared_ptr<const Deferred> deferred) {
  Value result;
  result.box(Kind::deferred, std::move(deferred), {.contents = holds_deferred});
  return result;
}

bool Value::as_bool() const {
  expect_kind(*this, Kind::boolean);
  return cell_.wide.integer != 0;
}

Number Value::as_number() const {
  expect_kind(*this, Kind::number);
  if (has_payload()) {
    return inside<Number>(cell_.wide.payload);
  }
  return cell_.wide.form == form_integer ? Number(cell_.wide.integer) : Number(cell_.wide.real);
}

std::string_view Value::as_string() const {
  expect_kind(*this, Kind::string);
  return has_payload() ? static_cast<const detail::TextPayload*>(cell_.wide.payload)->view()
                       : std::string_view(cell_.text.characters.data(), cell_.text.form);
}

const Array& Value::as_array() const { return unbox<Array>(Kind::array); }
const Map& Value::as_object() const { return unbox<Map>(Kind::object); }
const Asset& Value::as_asset() const { return unbox<Asset>(Kind::asset); }
const Archive& Value::as_archive() const { return unbox<Archive>(Kind::archive); }
const OutputValue& Value::as_output() const { return unbox<OutputValue>(Kind::output); }
const Value& Value::as_secret() const { return unbox<Value>(Kind::secret); }
const ResourceReference& Value::as_resource() const { return unbox<ResourceReference>(Kind::resource); }

const std::shared_ptr<const Deferred>& Value::as_deferred() const {
  return unbox<std::shared_ptr<const Deferred>>(Kind::deferred);
}

const Value& Value::unwrapped() const noexcept {
  const Value* value = this;
  while (const Value* inner = wrapped_by(*value)) {
    value = inner;
  }
  return *value;
}

bool Value::is_unknown() const noexcept {
  const Value& inner = unwrapped();
  return inner.is_computed() || inner.is_output();
}

bool Value::is_concealed() const noexcept {
  for (const Value* value = this; value != nullptr; value = wrapped_by(*value)) {
    if (value->is_secret() || (value->is_output() && value->as_output().secret)) {
      return true;
    }
  }
  return false;
}

bool Value::has_value() const noexcept { return is_output() ? as_output().value.has_value() : !is_null(); }

bool Value::same_as(const Value& other) const noexcept {
  using Bits = std::array<std::uint64_t, 2>;
  return std::bit_cast<Bits>(cell_) == std::bit_cast<Bits>(other.cell_);
}

bool Value::equals(const Value& other) const {
  if (same_as(other)) {
    return true;
  }
  if (kind() != other.kind()) {
    return false;
  }
  switch (kind()) {
    case Kind::null:
    case Kind::computed:
      return true;
    case Kind::boolean:
      return as_bool() == other.as_bool();
    case Kind::number:
      return as_number() == other.as_number();
    case Kind::string:
      return as_string() == other.as_string();
    case Kind::array:
      return as_array() == other.as_array();
    case Kind::object:
      return as_object() == other.as_object();
    case Kind::asset:
      return as_asset() == other.as_asset();
    case Kind::archive:
      return as_archive() == other.as_archive();
    case Kind::output:
      return as_output() == other.as_output();
    case Kind::secret:
      return as_secret() == other.as_secret();
    case Kind::resource:
      return as_resource() == other.as_resource();
    case Kind::deferred:
      return as_deferred() == other.as_deferred();
  }
  return false;
}

}  // namespace costack
