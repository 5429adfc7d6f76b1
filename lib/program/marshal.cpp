#include "program/marshal.hpp"

#include <fmt/core.h>

#include <costack/value/rewrite.hpp>

namespace costack::detail {
namespace {

const Live& live_in(const Value& value) {
  const auto* live = dynamic_cast<const Live*>(value.as_deferred().get());
  if (live == nullptr) {
    throw Error::disclosed(Errc::misuse, "a value holds a deferred part that is neither an output nor a resource");
  }
  return *live;
}

// A user's codec may quote the value when it throws.
Value encode_settled(const Live& live, std::source_location where) {
  try {
    const Value encoded = live.encode(*live.node);
    return live.finish ? live.finish(encoded) : encoded;
  } catch (...) {
    const Error error = Error::from_current_exception(where);
    throw live.node->has(Node::secret) ? error.redacted() : Error(error);
  }
}

bool has_dependencies(const Value& value) { return value.contains_deferred() || value.contains_outputs(); }

class Scanner {
 public:
  Scanner(Session& session, Form form, Waiting& waiting, std::source_location where) noexcept
      : session_(&session), form_(form), waiting_(&waiting), where_(where) {}

  void scan(const Value& value, std::size_t depth) {
    if (!has_dependencies(value)) {
      return;
    }
    // An output's value may hold outputs, even itself.
    if (depth > max_value_depth) {
      throw Error::disclosed(Errc::limit_exceeded,
                             fmt::format("an input nests more than {} deep, outputs included", max_value_depth),
                             where_);
    }
    if (value.is_deferred()) {
      visit(live_in(value), depth + 1);
      return;
    }
    if (value.is_output()) {
      found |= session_->dependencies_on(value.as_output().dependencies);
    }
    static_cast<void>(map_children(value, [this, depth](const Value& child) {
      scan(child, depth + 1);
      return child;
    }));
  }

  Dependencies found;

 private:
  void visit(const Live& live, std::size_t depth) {
    if (live.resource != nullptr) {
      const ResourceState& resource = session_->own(live.resource, where_);
      waiting_->need(resource.registration());
      found |= form_ != Form::outputs ? Dependencies(resource.index) : Dependencies();
      return;
    }
    Node& node = *live.node;
    if (waiting_->need(node)) {
      if (!live.encoded) {
        live.encoded = encode_settled(live, where_);
      }
      scan(*live.encoded, depth);
    }
    if (node.end() != End::pending) {
      found |= node.dependencies;
    }
  }

  Session* session_;
  Form form_;
  Waiting* waiting_;
  std::source_location where_;
};

Value reference_to(const ResourceState& resource) {
  ResourceReference reference{.urn = resource.reply.urn};
  if (resource.kind == ResourceKind::custom) {
    reference.id = resource.reply.id.empty() ? Value::computed() : Value(resource.reply.id);
  }
  return reference;
}

Value lower_part(const Value& value, Form form, const Edges& edges);

Value collapse(std::optional<Value> value, bool secret) {
  Value plain = value ? std::move(*value) : Value::computed();
  return secret ? Value::secret(std::move(plain)) : plain;
}

Value lower_output(const Live& live, Form form, const Edges& edges) {
  const Node& node = *live.node;
  std::optional<Value> value;
  if (live.encoded) {
    value = lower_part(*live.encoded, form, edges);
  }
  const bool secret = node.has(Node::secret);
  if (form == Form::plain || (value && !secret && node.dependencies.empty())) {
    return collapse(std::move(value), secret);
  }
  return Value::output({.value = std::move(value), .secret = secret, .dependencies = edges.urns(node.dependencies)});
}

Value lower_part(const Value& value, Form form, const Edges& edges) {
  if (!value.contains_deferred() && (form != Form::plain || !value.contains_outputs())) {
    return value;
  }
  if (value.is_deferred()) {
    const Live& live = live_in(value);
    return live.resource != nullptr ? reference_to(*live.resource) : lower_output(live, form, edges);
  }
  Value lowered = map_children(value, [&](const Value& child) { return lower_part(child, form, edges); });
  if (lowered.is_output() && form == Form::plain) {
    return collapse(lowered.as_output().value, lowered.as_output().secret);
  }
  return lowered;
}

bool is_declassified(const Value& value) {
  return value.is_deferred() && live_in(value).node && live_in(value).node->has(Node::declassified);
}

}  // namespace

Value defer(Node& node, Value (*encode)(const Node& settled)) {
  auto live = std::make_shared<Live>();
  live->node = NodeRef(node);
  live->encode = encode;
  // Runtimes on several threads may share an output that belongs to none, so nothing of it may be filled in later.
  if (node.core == nullptr && node.end() == End::value) {
    live->encoded = encode_settled(*live, node.where);
  }
  return Value::deferred(std::move(live));
}

const Live* output_in(const Value& value) {
  return value.is_deferred() && live_in(value).node ? &live_in(value) : nullptr;
}

Value defer(const Live& output, std::function<Value(const Value&)> change) {
  auto live = std::make_shared<Live>();
  live->node = output.node;
  live->encode = output.encode;
  if (output.encoded) {
    live->encoded = change(*output.encoded);
  }
  live->finish = [first = output.finish, second = std::move(change)](const Value& value) {
    return second(first ? first(value) : value);
  };
  return Value::deferred(std::move(live));
}

Value defer(const Resource& resource) {
  if (resource.state() == nullptr) {
    throw Error::disclosed(Errc::misuse, "a resource was used after it was moved from", {});
  }
  auto live = std::make_shared<Live>();
  live->resource = resource.state();
  return Value::deferred(std::move(live));
}

Dependencies scan(Session& session, const Value& value, Form form, Waiting& waiting, std::source_location where) {
  Scanner scanner(session, form, waiting, where);
  scanner.scan(value, 0);
  return std::move(scanner.found);
}

Value lower(const Value& value, Form form, const Edges& edges, bool from_secret_scope) {
  Value lowered = lower_part(value, form, edges);
  if (from_secret_scope && !lowered.is_null() && !lowered.is_concealed() && !is_declassified(value)) {
    return Value::secret(std::move(lowered));
  }
  return lowered;
}

Dependencies Marshaller::scan(Session& session, Waiting& waiting, std::source_location where) {
  Dependencies all;
  dependencies_.clear();
  dependencies_.reserve(properties_.size());
  for (const auto& [key, value] : properties_) {
    all |= dependencies_.emplace_back(detail::scan(session, value, form_, waiting, where));
  }
  return all;
}

Map Marshaller::lower(const Edges& edges) {
  Map::Entries entries = std::move(properties_).take();
  for (auto& [key, value] : entries) {
    value = detail::lower(value, form_, edges, secret_);
  }
  return Map(std::move(entries));
}

PropertyDependencies Marshaller::property_dependencies(const Map& lowered, const Edges& edges) const {
  PropertyDependencies found;
  found.reserve(lowered.size());
  for (const auto& [key, value] : lowered) {
    found.emplace_back(key, edges.urns(dependencies_[found.size()]));
  }
  return found;
}

Output<Value> marshal(std::shared_ptr<Session> session, Value value, bool from_secret_scope,
                      std::source_location where) {
  Waiting waiting;
  while (static_cast<void>(scan(*session, value, Form::plain, waiting, where)), !waiting.empty()) {
    co_await waiting.all();
  }
  co_return lower(value, Form::plain, Edges(*session, nullptr), from_secret_scope);
}

Output<Value> marshal_with_marks(std::shared_ptr<Session> session, Value value, bool from_secret_scope,
                                 std::source_location where) {
  Waiting waiting;
  Dependencies found;
  while (found = scan(*session, value, Form::outputs, waiting, where), !waiting.empty()) {
    co_await waiting.all();
  }
  const Edges edges(*session, nullptr);
  while (static_cast<void>(edges.expand(found.ids(), waiting)), !waiting.empty()) {
    co_await waiting.all();
  }
  co_return lower(value, Form::outputs, edges, from_secret_scope);
}

Value secret_unless_cleared(const Value& value) {
  return value.is_null() || is_declassified(value) ? value : Value::secret(value);
}

Value list_of(const std::vector<Dependency>& dependencies) {
  if (dependencies.empty()) {
    return {};
  }
  Array values;
  values.reserve(dependencies.size());
  for (const Dependency& dependency : dependencies) {
    values.push_back(dependency.value());
  }
  return values;
}

}  // namespace costack::detail
