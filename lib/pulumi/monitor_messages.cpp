#include "pulumi/monitor_messages.hpp"

#include <utility>

#include <fmt/core.h>

#include "pulumi/message_fields.hpp"
#include "pulumi/wire_text.hpp"
#include "rpc/status.hpp"
#include "value/signatures.hpp"

namespace costack::pulumi {
namespace {

using field::fill;
using field::List;
using field::text;

void fill(proto::RegisterPackageRequest::Parameterization& out, const Parameterization& parameterization) {
  out.set_name(text(parameterization.name, "the package's name"));
  out.set_version(text(parameterization.version, "the package's version"));
  out.set_value(parameterization.value);
}

void fill(proto::RegisterResourceRequest& out, const LifecycleOptions& options, WireOptions wire) {
  field::fill_options(out, options, wire);
  out.set_delete_before_replace_defined(options.delete_before_replace.has_value());
  fill(*out.mutable_hide_diffs(), options.hide_diffs, "a path in hide_diffs");
  if (!options.import_id.empty()) {
    out.set_import_id(text(options.import_id, "the id to import"));
  }
  fill(*out.mutable_env_var_mappings(), options.env_var_mappings, "a name in env_var_mappings");
}

/// Adds what every request to a provider has, and serializes.
template <class Message>
std::string routed(Message& out, const Routing& routing, std::source_location where) {
  field::fill_routing(out, routing);
  out.set_package_ref(text(routing.package_ref, "the package reference"));
  out.set_accepts_byte_string(true);
  // The engine takes only absolute paths.
  if (const std::string_view file = where.file_name(); file.starts_with('/')) {
    proto::SourcePosition& position = *out.mutable_source_position();
    position.set_uri("file://" + rpc::percent_encode(file, " #?"));
    position.set_line(static_cast<std::int32_t>(where.line()));
    position.set_column(static_cast<std::int32_t>(where.column()));
  }
  return out.SerializeAsString();
}

template <class Message>
ResourceReply to_resource(const Message& reply, const std::string& outputs) {
  return {.urn = Urn(reply.urn()),
          .id = signature::is_unknown(reply.id()) ? "" : reply.id(),
          .outputs = decode_struct(outputs).value(),
          .unknown = reply.unknown(),
          .failed = reply.result() != proto::SUCCESS};
}

void check(const List<proto::CheckFailure>& failures) {
  std::string reasons;
  for (const proto::CheckFailure& failure : failures) {
    reasons += fmt::format("{}{}{}{}", reasons.empty() ? "" : "; ", failure.property(),
                           failure.property().empty() ? "" : ": ", failure.reason());
  }
  if (!failures.empty()) {
    throw Error(Errc::invalid_argument, "the provider refused the arguments: " + reasons, {});
  }
}

}  // namespace

std::string package_request(const Package& package) {
  proto::RegisterPackageRequest out;
  out.set_name(text(package.name, "the plugin's name"));
  out.set_version(text(package.version, "the plugin's version"));
  out.set_download_url(text(package.download_url, "the plugin's download URL"));
  fill(*out.mutable_checksums(), package.checksums, "the platform of a checksum");
  if (package.parameterization) {
    fill(*out.mutable_parameterization(), *package.parameterization);
  }
  if (package.extension) {
    fill(*out.mutable_extension(), *package.extension);
  }
  return out.SerializeAsString();
}

std::string register_request(const RegisterRequest& request, WireOptions wire, const proto::Callback* transform) {
  wire.output_values = wire.output_values && request.remote;
  proto::RegisterResourceRequest out;
  out.set_type(text(request.type, "the type"));
  out.set_name(text(request.name, "the name"));
  out.set_parent(text(request.parent, "the parent"));
  out.set_custom(request.custom);
  out.set_remote(request.remote);
  out.set_object(encode_struct(request.inputs, wire).value());
  fill(*out.mutable_dependencies(), request.dependencies, "a dependency");
  fill(*out.mutable_property_dependencies(), request.property_dependencies);
  fill(out, request.options, wire);
  if (transform != nullptr) {
    *out.add_transforms() = *transform;
  }
  out.set_accept_secrets(true);
  out.set_accept_resources(true);
  out.set_supports_partial_values(true);
  out.set_supports_result_reporting(true);
  out.set_alias_specs(true);
  return routed(out, request.routing, request.where);
}

std::string read_request(const ReadRequest& request, WireOptions wire) {
  wire.output_values = false;
  proto::ReadResourceRequest out;
  out.set_id(text(request.id ? *request.id : signature::unknown, "the id"));
  out.set_type(text(request.type, "the type"));
  out.set_name(text(request.name, "the name"));
  out.set_parent(text(request.parent, "the parent"));
  out.set_properties(encode_struct(request.state, wire).value());
  fill(*out.mutable_dependencies(), request.dependencies, "a dependency");
  fill(*out.mutable_additional_secret_outputs(), request.additional_secret_outputs, "the name of a secret output");
  out.set_accept_secrets(true);
  out.set_accept_resources(true);
  return routed(out, request.routing, request.where);
}

std::string exists_request(const ReadRequest& request, WireOptions wire) {
  wire.output_values = false;
  proto::ExistsResourceRequest out;
  out.set_type(text(request.type, "the type"));
  out.set_id(text(request.id ? *request.id : signature::unknown, "the id"));
  out.set_parent(text(request.parent, "the parent"));
  out.set_properties(encode_struct(request.state, wire).value());
  field::fill_routing(out, request.routing);
  out.set_package_ref(text(request.routing.package_ref, "the package reference"));
  return out.SerializeAsString();
}

std::string version_request(std::string_view range) {
  proto::RequirePulumiVersionRequest out;
  out.set_pulumi_version_range(text(range, "the range"));
  return out.SerializeAsString();
}

std::string outputs_request(const Urn& urn, const Map& outputs, WireOptions wire) {
  wire.output_values = false;
  proto::RegisterResourceOutputsRequest out;
  out.set_urn(text(urn, "the URN"));
  out.set_outputs(encode_struct(outputs, wire).value());
  return out.SerializeAsString();
}

std::string invoke_request(const InvokeRequest& request, WireOptions wire) {
  wire.output_values = wire.output_values && request.accept_output_values;
  proto::ResourceInvokeRequest out;
  out.set_tok(text(request.token, "the token"));
  out.set_args(encode_struct(request.arguments, wire).value());
  fill(*out.mutable_depends_on(), request.depends_on, "a dependency");
  out.set_parent(text(request.parent, "the parent"));
  out.set_accept_resources(true);
  out.set_accept_output_values(request.accept_output_values);
  return routed(out, request.routing, request.where);
}

std::string call_request(const InvokeRequest& request, WireOptions wire) {
  proto::ResourceCallRequest out;
  out.set_tok(text(request.token, "the token"));
  out.set_args(encode_struct(request.arguments, wire).value());
  fill(*out.mutable_arg_dependencies(), request.argument_dependencies);
  out.set_accept_output_values(request.accept_output_values);
  return routed(out, request.routing, request.where);
}

std::string log_request(Severity severity, std::string_view message, const Urn& urn) {
  static constexpr std::array severities{proto::LogRequest::DEBUG, proto::LogRequest::INFO, proto::LogRequest::WARNING,
                                         proto::LogRequest::ERROR};
  proto::LogRequest out;
  out.set_severity(severities.at(static_cast<std::size_t>(severity)));
  out.set_message(to_wire_text(message));
  out.set_urn(to_wire_text(urn.str()));
  return out.SerializeAsString();
}

std::string package_reply(const std::string& bytes) { return parse_reply<proto::RegisterPackageResponse>(bytes).ref(); }

ResourceReply register_reply(const std::string& bytes) {
  const auto reply = parse_reply<proto::RegisterResourceResponse>(bytes);
  ResourceReply resource = to_resource(reply, reply.object());
  resource.property_dependencies = field::read(reply.property_dependencies());
  return resource;
}

ResourceReply read_reply(const std::string& bytes) {
  const auto reply = parse_reply<proto::ReadResourceResponse>(bytes);
  return to_resource(reply, reply.properties());
}

std::optional<bool> exists_reply(const std::string& bytes) {
  const auto reply = parse_reply<proto::ExistsResourceResponse>(bytes);
  return reply.unknown() ? std::nullopt : std::optional(reply.exists());
}

InvokeReply invoke_reply(const std::string& bytes) {
  const auto reply = parse_reply<proto::ResourceInvokeResponse>(bytes);
  check(reply.failures());
  return {.result = decode_struct(reply.return_()).value(), .unknown = reply.unknown()};
}

InvokeReply call_reply(const std::string& bytes) {
  const auto reply = parse_reply<proto::CallResponse>(bytes);
  check(reply.failures());
  return {.result = decode_struct(reply.return_()).value(),
          .result_dependencies = field::read(reply.return_dependencies())};
}

}  // namespace costack::pulumi
