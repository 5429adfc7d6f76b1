// Scenarios about values: configuration, stack outputs, logs, secrets, and what is hard to carry.

#include <cstdint>
#include <limits>
#include <stdexcept>

#include "scenario.hpp"

namespace costack::e2e {
namespace {

struct Server {
  std::string host;
  std::vector<int> ports;
};
BOOST_DESCRIBE_STRUCT(Server, (), (host, ports))

void configured(Context& ctx) {
  const Config config = ctx.config();
  const auto server = config.require<Server>("server");
  ctx.output("where", ctx.organization() + "/" + ctx.project() + "/" + ctx.stack());
  ctx.output("root", ctx.root_directory());
  ctx.output("text", config.require("text"));
  ctx.output("next", config.require<int>("count") + 1);
  ctx.output("negated", !config.require<bool>("flag"));
  ctx.output("address", server.host + ":" + std::to_string(server.ports.at(1)));
  ctx.output("foreign", ctx.config("other").require("key"));
  ctx.output("absent", config.get<int>("absent").value_or(-1));
  ctx.output("large", config.require("large"));
  ctx.output("pin", config.require_secret<int>("pin"));
}

void producer(Context& ctx) {
  ctx.output("plain", Map{{"list", array_of(1, "two")}});
  ctx.output("hidden", secret("between stacks"));
}

void consumer(Context& ctx) {
  const StackReference other(ctx, "organization/" + ctx.project() + "/producer");
  ctx.output("plain", other.get("plain"));
  ctx.output("hidden", other.get<std::string>("hidden"));
  ctx.output("lacksOne", other.get<std::optional<int>>("absent").apply([](std::optional<int> one) { return !one; }));
}

void logs(Context& ctx) {
  const CustomResource subject = thing(ctx, "subject");
  ctx.log().debug("for debugging");
  ctx.log().info("100% of {braces} and %s");
  ctx.log().info("not text: \xff\xfe");
  ctx.log().warn(format("about {}", subject.id()), subject);
}

// Pulumi itself hides the secrets of the configuration from its output, but it does not know this one.
Output<std::string> reversed(Output<std::string> text) {
  const std::string plain = co_await text;
  co_return std::string(plain.rbegin(), plain.rend());
}

Output<void> pass_on(Context& ctx, std::string name, Output<std::string> secret_text) {
  const std::string plain = co_await secret_text;
  thing(ctx, name, {{"value", Map{{"nested", array_of("prefix " + plain)}}}});
  const ComponentResource group(ctx, "test:index:Group", name + "-group", {{"value", plain}});
  group.register_outputs({{"value", plain}});
  ctx.output(name, plain);
  ctx.output(name + "Invoked", ctx.invoke("probe:index:echo", {{"value", plain}}, {.package = probe}));
  ctx.log().warn("the secret is " + plain);  // Withheld.
}

Output<void> throw_with(Output<std::string> secret_text) {
  const std::string plain = co_await secret_text;
  throw std::runtime_error("cannot use " + plain);
}

Output<void> name_with(Context& ctx, Output<std::string> secret_text) {
  const std::string plain = co_await secret_text;
  thing(ctx, "user-" + plain);
}

void secrets(Context& ctx) {
  const Output<std::string> given = ctx.config().require_secret("canary");
  const CustomResource password(ctx, "random:index/password:Password", "password", {{"length", 32}, {"special", false}},
                                {.package = bridged("random")});
  const Output<std::string> generated = password.output<std::string>("result");
  const Output<std::string> derived = reversed(given);

  const CustomResource env(ctx, "local:index/sensitiveFile:SensitiveFile", "env",
                           {{"content", format("{} {} {}", given, generated, derived)}, {"filename", "out/env"}},
                           {.package = bridged("local")});
  ctx.output("wholePassword", password);
  ctx.output("wholeThing", thing(ctx, "direct", {{"value", derived}, {"open", "in the clear"}}));
  ctx.log().info(format("logged as an output: {}", generated));
  for (const auto& [name, text] : {std::pair("given", given), {"generated", generated}, {"derived", derived}}) {
    pass_on(ctx, name, text);
    if (is_edited(ctx)) {
      throw_with(text);
      name_with(ctx, text);
      static_cast<void>(ctx.invoke("probe:index:refuse", {{"value", text}}, {.package = probe}));
    }
  }
  if (is_edited(ctx)) {
    ctx.output("mistyped", password.output<int>("result"));
  }
}

/// Whether `sent` comes back from the engine as it was.
Output<bool> survives_stash(Context& ctx, std::string name, const Value& sent) {
  const CustomResource stash(ctx, "pulumi:index:Stash", std::move(name), {{"input", sent}});
  return stash.output("output").apply([sent](const Value& received) { return received == sent; });
}

/// Text in which no stretch repeats its neighbour, so that a misplaced frame shows.
std::string counting_text(std::size_t size) {
  std::string text;
  for (std::size_t number = 0; text.size() < size; ++number) {
    text += std::to_string(number) + ' ';
  }
  text.resize(size);
  return text;
}

void awkward(Context& ctx) {
  const Map values{{"nulls", Map{{"key", nullptr}, {"list", array_of(nullptr, 1, nullptr)}}},
                   {"keys", Map{{"__internal", 1}, {"__", 2}, {"", 3}, {"a.b[0]", 4}}},
                   {"bytes", std::string("\x1f\x8b\x00\xff", 4)},
                   {"text", std::string("caf\xc3\xa9 \0 \r\n", 10)},
                   {"numbers", array_of(std::int64_t{1} << 53, -0.1, 1e300)},
                   {"empty", array_of("", Array{}, Map{})}};
  const auto same = [values](const Value& received) { return received == Value(values); };
  ctx.output("viaResource", thing(ctx, "awkward", {{"value", values}}).output("value").apply(same));
  ctx.output("viaInvoke",
             ctx.invoke("probe:index:echo", {{"value", values}}, {.package = probe}).field("value").apply(same));

  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Array unreal = array_of(std::numeric_limits<double>::quiet_NaN(), infinity, -infinity);
  static_cast<void>(ComponentResource(ctx, "test:index:Group", "unreal", {{"value", unreal}}));
  ctx.output("unreal", survives_stash(ctx, "unreal-stash", unreal));
}

void deep(Context& ctx) {
  Value nested = "bottom";
  for (int level = 0; level < 300; ++level) {
    nested = Map{{"down", nested}};
  }
  ctx.output("survived", survives_stash(ctx, "deep", nested));
}

void five_megabytes(Context& ctx) {
  const std::string text = counting_text(5'000'000);
  const Output<std::string> echoed = thing(ctx, "large", {{"value", text}}).output<std::string>("value");
  ctx.output("survived", echoed.apply([text](const std::string& received) { return received == text; }));
}

// An invoke, since the engine would write a resource's copies to its state several times over.
void hundred_mebibytes(Context& ctx) {
  const Value text = counting_text(std::size_t{100} << 20U);
  const Output<Value> echoed = ctx.invoke("probe:index:echo", {{"value", text}}, {.package = probe}).field("value");
  ctx.output("length", echoed.apply([text](const Value& received) {
    return received == text ? received.as_string().size() : 0;
  }));
}

void hundred_mebibytes_stored(Context& ctx) {
  ctx.output("survived", survives_stash(ctx, "huge", counting_text(std::size_t{100} << 20U)));
}

void inexact(Context& ctx) { thing(ctx, "inexact", {{"ids", array_of(1, (std::int64_t{1} << 53) + 1)}}); }

}  // namespace

Scenarios value_scenarios() {
  return {{"configured", configured},
          {"secret-as-plain", [](Context& ctx) { ctx.output("pin", ctx.config().require("pin")); }},
          {"producer", producer},
          {"consumer", consumer},
          {"logs", logs},
          {"secrets", secrets},
          {"awkward", awkward},
          {"deep", deep},
          {"5-mb", five_megabytes},
          {"100-mib", hundred_mebibytes},
          {"100-mib-stored", hundred_mebibytes_stored},
          {"inexact", inexact}};
}

}  // namespace costack::e2e
