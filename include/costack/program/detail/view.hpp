#pragma once

#include <memory>
#include <source_location>
#include <string>

#include <costack/async/detail/scope.hpp>
#include <costack/async/values.hpp>
#include <costack/program/detail/live.hpp>
#include <costack/value/property_path.hpp>

// From what an engine sent to typed outputs.
namespace costack::detail {

class Session;

/// Decodes for a deployment, so that references become resources.
class SessionDecoder final : public Decoder {
 public:
  SessionDecoder(Session& session, std::string_view root) noexcept : Decoder(root), session_(&session) {}
  [[nodiscard]] Session& session() const noexcept { return *session_; }

 private:
  Session* session_;
};

/// Makes a node of the right type, and stores in it what it decodes.
class View {
 public:
  virtual ~View() = default;

  /// Takes the marks of `value` and, if it is wholly known, decodes it. `what` names its owner in an error.
  void show(Node& self, Session& session, const Value& value, std::string_view path,
            const std::function<std::string()>& what) noexcept;

 protected:
  virtual void decode(const Value& plain, Decoder& decoder) = 0;
};

/// Says what a view shows once its source has a value.
class Lens {
 public:
  virtual ~Lens() = default;
  virtual void focus(Node& self, Node& source, View& view) noexcept = 0;
};

template <class T>
class ViewNode final : public State<T>, public View {
 public:
  explicit ViewNode(std::unique_ptr<Lens> lens) noexcept : lens_(std::move(lens)) {}

  void wake(Node& settled) noexcept override {
    if (this->accept(settled)) {
      lens_->focus(*this, settled, *this);
    }
    lens_.reset();
    this->settle();
  }

 private:
  void decode([[maybe_unused]] const Value& plain, [[maybe_unused]] Decoder& decoder) override {
    if constexpr (std::is_void_v<T>) {
      this->emplace();
    } else {
      this->emplace(from_value<T>(plain, decoder).value());
    }
  }

  std::unique_ptr<Lens> lens_;
};

/// A view holds only what the engine sent, so it inherits no secrecy from the code that asks for it.
template <class T>
[[nodiscard]] Output<T> make_view(Node& source, std::unique_ptr<Lens> lens, std::source_location where) {
  const FreshScope scope(Node::internal);
  Node& node = make_node<ViewNode<T>>(source.core, where, std::move(lens));
  node.start(source, Node::gated);
  return Access::output<T>(NodeRef::adopt(node));
}

/// The node that ends once all the outputs in a value have, and the lens that then shows the value.
struct Resolving {
  Output<Value> whole;
  std::unique_ptr<Lens> lens;
};

/// `name` is what an error calls the value. Throws if `session` is null.
[[nodiscard]] Resolving start_resolving(Session* session, Value value, std::string name, std::source_location where);

template <class T>
Output<T> resolve(Session* session, Value value, std::string name, std::source_location where) {
  Resolving started = start_resolving(session, std::move(value), std::move(name), where);
  return make_view<T>(Access::node(started.whole), std::move(started.lens), where);
}

}  // namespace costack::detail
