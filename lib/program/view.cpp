// How replies become typed outputs, and references become resources.

#include <fmt/core.h>

#include <costack/program/returned.hpp>
#include <costack/value/rewrite.hpp>

#include "program/session.hpp"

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

}  // namespace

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
  auto* deployment = dynamic_cast<SessionDecoder*>(&decoder);
  if (deployment == nullptr) {
    return decoder.error(Errc::misuse, "a resource can be decoded only from an output of a deployment");
  }
  Session& session = deployment->session();
  return Resource(Rehydrated{session.share(session.resolve(value.unwrapped().as_resource()))});
}

Error wrong_resource_type(const Resource& resource, const Decoder& decoder) {
  return decoder.error(Errc::type_mismatch,
                       fmt::format("got a {}, which is not the type of resource asked for", resource.type()));
}

}  // namespace costack::detail
