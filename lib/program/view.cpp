// How replies become typed outputs, and references become resources.

#include <fmt/core.h>

#include <costack/program/returned.hpp>
#include <costack/value/rewrite.hpp>

#include "program/marshal.hpp"
#include "program/outputs.hpp"

namespace costack::detail {
namespace {

class ResultLens final : public Lens {
 public:
  explicit ResultLens(const ResultPart& part) : session_(part.session), token_(part.token), path_(part.path) {}

  void focus(Node& self, Node& source, View& view) noexcept override {
    view.show(self, *session_, path_.get(State<Value>::value_of(source)).value_or(Value()), path_.to_string(),
              [this] { return "the result of " + token_; });
  }

 private:
  std::shared_ptr<Session> session_;
  std::string token_;
  PropertyPath path_;
};

class WholeLens final : public Lens {
 public:
  WholeLens(std::shared_ptr<Session> session, std::string name)
      : session_(std::move(session)), name_(std::move(name)) {}

  void focus(Node& self, Node& source, View& view) noexcept override {
    view.show(self, *session_, State<Value>::value_of(source), name_, [] { return "a value does not fit its type"; });
  }

 private:
  std::shared_ptr<Session> session_;
  std::string name_;
};

Output<Value> resolve_whole(std::shared_ptr<Session> session, Value value, bool from_secret_scope,
                            std::source_location where) {
  Waiting waiting;
  Dependencies found;
  while (found = scan(*session, value, Form::plain, waiting, where), !waiting.empty()) {
    co_await waiting.all();
  }
  mark_current({.dependencies = std::move(found)});
  co_return lower(value, Form::plain, Edges(*session, nullptr), from_secret_scope);
}

}  // namespace

Resolving start_resolving(Session* session, Value value, std::string name, std::source_location where) {
  if (session == nullptr) {
    throw Error::disclosed(Errc::misuse, "only a deployment can wait for the outputs in a value", where);
  }
  const bool from_secret_scope = session->enter("wait for a value", where).secret;
  const FreshScope internal(Node::internal);
  const std::shared_ptr<Session> shared = session->shared_from_this();
  return {resolve_whole(shared, std::move(value), from_secret_scope, where),
          std::make_unique<WholeLens>(shared, std::move(name))};
}

Session* session_of(Decoder& decoder) noexcept {
  auto* deployment = dynamic_cast<SessionDecoder*>(&decoder);
  return deployment != nullptr ? &deployment->session() : nullptr;
}

void View::show(Node& self, Session& session, const Value& value, std::string_view path,
                const std::function<std::string()>& what) noexcept {
  self.set(value.contains_secrets() ? unsigned{Node::secret} : 0U);
  try {
    if (value.contains_outputs()) {
      walk(value, [&](const Value& part) {
        if (part.is_output()) {
          self.dependencies |= session.dependencies_on(part.as_output().dependencies);
        }
        return part.contains_outputs();
      });
    }
    if (value.contains_unknowns()) {
      return;
    }
    SessionDecoder decoder(session, session.exposes(path) ? "[secret]" : path);
    // The output carries the marks now, so the value sheds them; an error must still name no key inside a secret.
    const Decoder::Step hidden(decoder, self.has(Node::secret) ? Value::secret({}) : Value());
    decode(value.contains_secrets() || value.contains_outputs() ? strip_wrappers(value) : value, decoder);
  } catch (...) {
    self.fail(Error::from_current_exception(self.where).disclosed_context(what(), self.where));
  }
}

ResultPart ResultPart::child(PropertyPath::Segment segment) const {
  return {.session = session, .whole = whole, .token = token, .path = path.child(std::move(segment))};
}

std::unique_ptr<Lens> ResultPart::lens() const { return std::make_unique<ResultLens>(*this); }

Result<Resource> rehydrate(const Value& value, Decoder& decoder) {
  if (value.unwrapped().is_deferred()) {
    const auto* live = dynamic_cast<const Live*>(value.unwrapped().as_deferred().get());
    if (live != nullptr && live->resource != nullptr) {
      return Resource(Rehydrated{live->resource});
    }
  }
  if (!value.unwrapped().is_resource()) {
    return decoder.mismatch(Value::Kind::resource, value);
  }
  Session* session = session_of(decoder);
  if (session == nullptr) {
    return decoder.error(Errc::misuse, "a resource can be decoded only from an output of a deployment");
  }
  std::shared_ptr<ResourceState> state = session->share(session->resolve(value.unwrapped().as_resource()));
  prefetch(state);
  return Resource(Rehydrated{std::move(state)});
}

Error wrong_resource_type(const Resource& resource, const Decoder& decoder) {
  return decoder.error(Errc::type_mismatch,
                       fmt::format("got a {}, which is not the type of resource asked for", resource.type()));
}

}  // namespace costack::detail
