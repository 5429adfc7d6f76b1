#include "schema/node.hpp"

#include "value/text.hpp"

namespace costack::schema {
namespace {

std::string step(std::string_view key) {
  std::string escaped = "/";
  for (const char letter : key) {
    escaped += letter == '~' ? "~0" : (letter == '/' ? "~1" : std::string(1, letter));
  }
  return escaped;
}

/// Whether `wanted` is within `value`. If so, the way to it is put before `pointer`.
bool locate(const Value& value, const Value* wanted, std::string& pointer) {
  if (value.is_object()) {
    for (const auto& [key, member] : value.as_object()) {
      if (locate(member, wanted, pointer)) {
        pointer.insert(0, step(key));
        return true;
      }
    }
  } else if (value.is_array()) {
    for (std::size_t i = 0; i < value.as_array().size(); ++i) {
      if (locate(value.as_array()[i], wanted, pointer)) {
        pointer.insert(0, step(std::to_string(i)));
        return true;
      }
    }
  }
  return &value == wanted;
}

}  // namespace

const Value& Node::value() const noexcept {
  static const Value absent;
  return missing_.data() == nullptr ? *value_ : absent;
}

bool Node::holds(Value::Kind kind) const {
  if (*this && value().kind() != kind) {
    fail("expected " + std::string(kind_name(kind)) + ", got " + std::string(kind_name(value().kind())));
  }
  return static_cast<bool>(*this);
}

Node Node::operator[](std::string_view key) const {
  if (!holds(Value::Kind::object)) {
    return *this;
  }
  const Value* found = value_->as_object().find(key);
  return found != nullptr ? Node(document_, found, {}) : Node(document_, value_, key);
}

std::vector<std::pair<std::string_view, Node>> Node::members() const {
  std::vector<std::pair<std::string_view, Node>> all;
  if (holds(Value::Kind::object)) {
    all.reserve(value_->as_object().size());
    for (const auto& [key, member] : value_->as_object()) {
      all.emplace_back(key, Node(document_, &member, {}));
    }
  }
  return all;
}

std::vector<Node> Node::elements() const {
  std::vector<Node> all;
  if (holds(Value::Kind::array)) {
    all.reserve(value_->as_array().size());
    for (const Value& element : value_->as_array()) {
      all.push_back({document_, &element, {}});
    }
  }
  return all;
}

bool Node::flag() const { return holds(Value::Kind::boolean) && value_->as_bool(); }

std::string Node::text() const { return std::string(holds(Value::Kind::string) ? value_->as_string() : ""); }

std::string Node::required_text() const {
  std::string given = text();
  if (given.empty()) {
    fail("a value is required");
  }
  return given;
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> all;
  for (const Node& element : elements()) {
    all.push_back(element.required_text());
  }
  return all;
}

std::string Node::place() const {
  std::string pointer = missing_.data() == nullptr ? "" : step(missing_);
  locate(*document_, value_, pointer);
  std::string shown = "#";
  detail::append_printable(shown, pointer);
  return shown;
}

void Node::fail(std::string_view reason, Errc code) const {
  throw Error::disclosed(code, place() + ": " + std::string(reason));
}

std::string in_quotes(std::string_view text) {
  std::string shown;
  detail::append_quoted(shown, text);
  return shown;
}

}  // namespace costack::schema
