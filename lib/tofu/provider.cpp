#include "tofu/provider.hpp"

#include "tofu/change.hpp"
#include "tofu/convert.hpp"
#include "tofu/module_input.hpp"
#include "tofu/msgpack.hpp"
#include "tofu/operation.hpp"
#include "tofu/read_schema.hpp"
#include "tofu/timeouts.hpp"

namespace costack::tofu {
namespace {

// Providers turn features on by this. It is the version that OpenTofu claims.
constexpr const char* claimed_version = "1.13.0";

Value as_inputs(const Type& type, const Value& config, const Value& given) {
  return conceal_like(type, to_inputs(type, config), given);
}

void fill_inputs(CheckReply& reply, const Type& type, const Value& config, const Value& given) {
  reply.inputs = as_inputs(type, config, given).as_object();
  if (const Value storable = without_write_only(type, config); storable != config) {
    reply.without_write_only = as_inputs(type, storable, given).as_object();
  }
}

}  // namespace

Output<CheckReply> BinaryProvider::check_config(CheckRequest request) {
  Operation operation(session_, "check", "the provider's configuration");
  const Type& type = session_.schema().config();
  const Value given = std::move(request.inputs);
  CheckReply reply;
  const Value config = operation.accept(type, given, reply.failures);
  if (reply.failures.empty()) {
    proto::ValidateConfigRequest message;
    message.mutable_config()->set_msgpack(to_msgpack(type, config));
    const std::string bytes = co_await operation.send(method::validate_config, message);
    reply.failures = operation.failures_in(operation.parse<proto::ValidateConfigReply>(bytes).diagnostics());
    fill_inputs(reply, type, config, given);
  }
  reply.warnings = operation.take_warnings();
  co_return reply;
}

Output<Warnings> BinaryProvider::configure(ConfigureRequest request) {
  Operation operation(session_, "configure", "the provider");
  const Type& type = session_.schema().config();
  const Value given = std::move(request.config);
  const Value config = operation.accept(type, given);
  if (!session_.begin_configuring()) {
    co_return operation.error(Errc::misuse, "a process takes one configuration; launch another");
  }
  proto::ConfigureRequest message;
  message.set_terraform_version(claimed_version);
  message.mutable_config()->set_msgpack(to_msgpack(type, config));
  add_abilities(message);
  std::ignore = operation.expect<proto::Verdict>(co_await operation.send(method::configure, message));
  session_.set_config(as_inputs(type, config, given));
  co_return operation.take_warnings();
}

Output<CheckReply> BinaryProvider::check(CheckRequest request) {
  Operation operation(session_, "check", request.type);
  const Definition& resource = operation.find(Category::resource, request.type);
  const Value from_module = take_module_input(request.inputs);
  const Value given = std::move(request.inputs);
  CheckReply reply;
  Value config = operation.accept(resource.type, given, reply.failures);
  if (reply.failures.empty()) {
    config = with_timeouts(resource.type, std::move(config), request.timeouts, reply.failures);
  }
  if (reply.failures.empty()) {
    auto message = request_about<proto::ObjectRequest>(resource, to_msgpack(resource.type, config));
    add_abilities(message);
    const std::string bytes = co_await operation.send(method::validate_resource, message);
    reply.failures = operation.failures_in(operation.parse<proto::Verdict>(bytes).diagnostics());
    fill_inputs(reply, resource.type, config, given);
    restore_module_input(reply, from_module);
  }
  reply.warnings = operation.take_warnings();
  co_return reply;
}

Output<void> BinaryProvider::stop() {
  const Operation operation(session_, "stop", "the provider");
  const auto reply = operation.parse<proto::StopReply>(co_await operation.send(method::stop, proto::Verdict()));
  if (!reply.error().empty()) {
    throw operation.error(Errc::failed, operation.quote(reply.error()));
  }
}

Output<void> BinaryProvider::close() { return session_.plugin().close(); }

}  // namespace costack::tofu

namespace costack {

Output<std::shared_ptr<Provider>> launch_tofu_provider(boost::asio::any_io_executor executor, TofuOptions options) {
  auto plugin = std::make_unique<tofu::Plugin>(executor);
  const std::shared_ptr<tofu::Schema> schema = co_await tofu::start_with_schema(*plugin, std::move(options));
  const tofu::Protocol protocol = schema->protocol();
  co_return std::shared_ptr<Provider>(
      std::make_shared<tofu::BinaryProvider>(std::move(plugin), protocol, std::move(*schema)));
}

}  // namespace costack
