#include "pulumi/plugin/client_messages.hpp"

#include <optional>

#include <fmt/core.h>

#include <costack/value/json.hpp>
#include <costack/value/rewrite.hpp>

#include "pulumi/proto/provider.pb.h"
#include "pulumi/wire_value.hpp"
#include "value/text.hpp"

namespace costack::pulumi {
namespace {

std::string text(std::string_view value, std::string_view what) {
  if (!detail::is_utf8(value)) {
    throw Error::disclosed(Errc::invalid_argument, fmt::format("{} is not UTF-8", what));
  }
  return std::string(value);
}

Value without_references(const Value& value) {
  return rewrite_top_down(value, [](const Value& part) -> std::optional<Value> {
    if (part.is_resource()) {
      return part.as_resource().id.is_null() ? Value(part.as_resource().urn) : part.as_resource().id;
    }
    return part.contains_resources() ? std::nullopt : std::optional(part);
  });
}

std::string properties(const Map& map, Abilities plugin) {
  const WireOptions wire{.byte_strings = plugin.byte_strings, .output_values = false};
  const Value sent = plugin.resources ? Value(map) : without_references(map);
  // With its secrets first, so that a refusal names no key inside one.
  std::string bytes = encode_struct(sent.as_object(), wire).value();
  if (!plugin.secrets && sent.contains_secrets()) {
    const Value plain = strip_wrappers(sent);
    bytes = encode_struct(plain.as_object(), wire).value();
  }
  return bytes;
}

/// Plugins read the type from the URN, so one is made up if there is none.
template <class Message>
Message about(const std::string& type, const Urn& given) {
  const Urn urn = given.empty() ? Urn::make("stack", "project", {}, type, "unnamed") : given;
  Message message;
  message.set_urn(text(urn.str(), "the URN"));
  message.set_type(text(type, "the type"));
  message.set_name(std::string(urn.name()));
  return message;
}

std::string id_of(const ObjectState& state) { return text(state.id.value_or(""), "the id"); }

template <class Message, class Request>
Message change(const Request& request, const ObjectState& prior, Abilities plugin) {
  auto message = about<Message>(request.type, request.urn);
  message.set_id(id_of(prior));
  message.set_olds(properties(prior.outputs, plugin));
  message.set_old_inputs(properties(request.prior_inputs, plugin));
  message.set_news(properties(request.inputs, plugin));
  for (const PropertyPath& path : request.ignore_changes) {
    message.add_ignore_changes(text(path.to_string(), "a path to ignore"));
  }
  return message;
}

}  // namespace

std::string provider_type(const std::string& package) { return "pulumi:providers:" + package; }

std::string to_wire(const CheckRequest& request, Abilities plugin) {
  auto message = about<proto::CheckRequest>(request.type, request.urn);
  message.set_olds(properties(request.prior_inputs, plugin));
  message.set_news(properties(request.inputs, plugin));
  message.set_random_seed(request.random_seed);
  return message.SerializeAsString();
}

std::string to_wire(const DiffRequest& request, Abilities plugin) {
  return change<proto::DiffRequest>(request, request.prior.value(), plugin).SerializeAsString();
}

std::string to_wire(const CreateRequest& request, Abilities plugin, bool preview) {
  auto message = about<proto::CreateRequest>(request.type, request.urn);
  message.set_properties(properties(request.inputs, plugin));
  message.set_timeout(static_cast<double>(request.timeout.count()));
  message.set_preview(preview);
  return message.SerializeAsString();
}

std::string to_wire(const UpdateRequest& request, Abilities plugin, bool preview) {
  auto message = change<proto::UpdateRequest>(request, request.prior, plugin);
  message.set_timeout(static_cast<double>(request.timeout.count()));
  message.set_preview(preview);
  return message.SerializeAsString();
}

std::string to_wire(const RemoveRequest& request, Abilities plugin) {
  auto message = about<proto::DeleteRequest>(request.type, request.urn);
  message.set_id(id_of(request.prior));
  message.set_properties(properties(request.prior.outputs, plugin));
  message.set_old_inputs(properties(request.prior_inputs, plugin));
  message.set_timeout(static_cast<double>(request.timeout.count()));
  return message.SerializeAsString();
}

std::string to_wire(const RefreshRequest& request, Abilities plugin) {
  auto message = about<proto::ReadRequest>(request.type, request.urn);
  message.set_id(id_of(request.prior));
  message.set_properties(properties(request.prior.outputs, plugin));
  if (!request.prior_inputs.empty()) {
    message.set_inputs(properties(request.prior_inputs, plugin));
  }
  return message.SerializeAsString();
}

// Plugins tell an import from a refresh by its lack of state, so the program's inputs stay behind.
std::string to_wire(const ImportRequest& request, Abilities /*plugin*/) {
  auto message = about<proto::ReadRequest>(request.type, request.urn);
  message.set_id(text(request.id, "the id"));
  message.set_properties("");
  return message.SerializeAsString();
}

std::string to_wire(const FunctionRequest& request, Abilities plugin) {
  proto::InvokeRequest message;
  message.set_tok(text(request.token, "the token"));
  message.set_args(properties(request.arguments, plugin));
  return message.SerializeAsString();
}

std::string to_wire(const ConfigureRequest& request, const std::string& package, Abilities plugin) {
  auto message = about<proto::ConfigureRequest>(provider_type(package), request.urn);
  message.set_id(message.name());
  message.set_args(properties(request.config, plugin));
  // Older plugins read only these, in which all but a string is JSON.
  for (const auto& [key, marked] : request.config) {
    const Value value = strip_wrappers(without_references(marked));
    if (const Result<std::string> json = to_json(value); json && key != "version") {
      proto::TextEntry& entry = *message.add_variables();
      entry.set_key(fmt::format("{}:config:{}", package, key));
      entry.set_value(value.is_string() ? std::string(value.as_string()) : json.value());
    }
  }
  message.set_accept_secrets(true);
  message.set_accept_resources(true);
  message.set_sends_old_inputs(true);
  message.set_sends_old_inputs_to_delete(true);
  return message.SerializeAsString();
}

}  // namespace costack::pulumi
