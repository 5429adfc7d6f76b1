#include <algorithm>
#include <array>
#include <charconv>

#include <arpa/inet.h>
#include <fmt/core.h>

#include "hcl/functions/builtin.hpp"

namespace costack::hcl::functions {
namespace {

__extension__ using Bits = unsigned __int128;

// The lowest `count` bits.
Bits ones(int count) { return count >= 128 ? ~Bits{0} : (Bits{1} << count) - 1; }

struct Network {
  Bits first = 0;
  int length = 0;  // Of the prefix.
  int width = 0;   // Of an address: 32 or 128.

  [[nodiscard]] Bits last() const { return first | ones(width - length); }
};

// Leading zeros are allowed, and do not mean octal.
std::optional<unsigned> read_decimal(std::string_view text, unsigned most) {
  unsigned number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() && number <= most ? std::optional(number) : std::nullopt;
}

// As a network of one address.
std::optional<Network> read_address(std::string_view text) {
  Bits bits = 0;
  if (text.find(':') != std::string_view::npos) {
    std::array<unsigned char, 16> bytes{};
    if (text.find('\0') != std::string_view::npos || inet_pton(AF_INET6, std::string(text).c_str(), &bytes) != 1) {
      return std::nullopt;
    }
    for (const unsigned char byte : bytes) {
      bits = bits << 8 | byte;
    }
    return Network{bits, 128, 128};
  }
  for (int i = 0; i < 4; ++i) {
    const std::size_t end = i < 3 ? text.find('.') : text.size();
    const std::optional<unsigned> byte = read_decimal(text.substr(0, end), 255);
    if (!byte || end == std::string_view::npos) {
      return std::nullopt;
    }
    bits = bits << 8 | *byte;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return Network{bits, 32, 32};
}

enum class BareAddress { refused, allowed };

Attempt<Network> read_network(const Invocation& call, std::size_t argument, BareAddress bare = BareAddress::refused) {
  const std::string_view text = call[argument].as_string();
  const std::size_t slash = text.find('/');
  std::optional<Network> network = read_address(text.substr(0, slash));
  std::optional<unsigned> length;
  if (network && slash != std::string_view::npos) {
    length = read_decimal(text.substr(slash + 1), network->width);
  } else if (network && bare == BareAddress::allowed) {
    length = network->width;
  }
  if (!length) {
    return bad(argument, "a network such as 10.0.0.0/16 or fd00::/56 is required", "this is " + quote(text));
  }
  network->length = static_cast<int>(*length);
  network->first &= ~ones(network->width - network->length);
  const bool maps_ipv4 = network->first >> 32 == 0xffff;
  return maps_ipv4 ? Network{network->first & ones(32), network->length - 96, 32} : *network;
}

// IPv6 is as in RFC 5952: the first longest run of two or more zero groups is left out.
std::string address_text(Bits bits, int width) {
  const auto part = [&](int shift, unsigned mask) { return static_cast<unsigned>(bits >> shift) & mask; };
  if (width == 32) {
    return fmt::format("{}.{}.{}.{}", part(24, 255), part(16, 255), part(8, 255), part(0, 255));
  }
  std::string text = ":";
  for (int shift = 112; shift >= 0; shift -= 16) {
    text += fmt::format("{:x}:", part(shift, 0xffff));
  }
  for (std::string_view zeros = ":0:0:0:0:0:0:0:0:"; zeros.size() >= 5; zeros.remove_suffix(2)) {
    if (const std::size_t run = text.find(zeros); run != std::string::npos) {
      text.replace(run, zeros.size(), "::");
      break;
    }
  }
  text.erase(text.size() - (text.ends_with("::") ? 0 : 1));
  return text.substr(text.starts_with("::") ? 0 : 1);
}

Value network_value(const Network& network) {
  return Value::string(fmt::format("{}/{}", address_text(network.first, network.width), network.length));
}

// Nothing unless the number is whole, and without its sign has at most 128 bits.
std::optional<Bits> magnitude(const Number& number) {
  const std::string digits = number.is_integer() ? number.absolute().integer_digits(16) : "";
  if (digits.empty() || digits.size() > 32) {
    return std::nullopt;
  }
  Bits bits = 0;
  for (const char digit : digits) {
    bits = bits << 4 | static_cast<unsigned>(digit > '9' ? digit - 'a' + 10 : digit - '0');
  }
  return bits;
}

Attempt<Value> cidrhost(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Network network, read_network(call, 0));
  const bool from_end = call[1].as_number().sign() < 0;
  const std::optional<Bits> host = magnitude(call[1].as_number());
  const Bits steps = host.value_or(0) - (from_end ? 1 : 0);
  if (!host || steps > network.last() - network.first) {
    return bad(1, "the network has no host with this number", call[1].to_string());
  }
  return Value::string(address_text(from_end ? network.last() - steps : network.first + steps, network.width));
}

Attempt<Value> cidrnetmask(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Network network, read_network(call, 0));
  if (network.width != 32) {
    return bad(0, "only an IPv4 network has a netmask");
  }
  return Value::string(address_text(~ones(32 - network.length), 32));
}

Attempt<int> extended_length(const Invocation& call, std::size_t argument, const Network& network) {
  BOOST_OUTCOME_TRY(const std::int64_t more, whole_number(call.arguments, argument));
  if (more < -network.length || more > network.width - network.length) {
    return bad(argument, "the prefix cannot grow by this many bits",
               fmt::format("it has {} of {}, and {} more were asked for", network.length, network.width, more));
  }
  return network.length + static_cast<int>(more);
}

Attempt<Value> cidrsubnet(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Network network, read_network(call, 0));
  BOOST_OUTCOME_TRY(const int length, extended_length(call, 1, network));
  // A prefix may shrink too, and then the number may use all of it.
  const int number_bits = length < network.length ? length : length - network.length;
  const std::optional<Bits> number = magnitude(call[2].as_number());
  if (!number || call[2].as_number().sign() < 0 || *number > ones(number_bits)) {
    return bad(2, "there is no subnet with this number", call[2].to_string());
  }
  const Bits offset = length == 0 ? 0 : *number << (network.width - length);
  return network_value({network.first | offset, length, network.width});
}

Attempt<Value> cidrsubnets(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Network network, read_network(call, 0));
  std::vector<Value> subnets;
  std::optional<Bits> taken;  // The last address so far.
  for (std::size_t i = 1; i < call.size(); ++i) {
    BOOST_OUTCOME_TRY(const int length, extended_length(call, i, network));
    if (length <= network.length || length > network.length + 32) {
      return bad(i, "the prefix must grow by 1 to 32 bits");
    }
    const Bits hosts = ones(network.width - length);
    if (taken && (*taken | hosts) == network.last()) {
      return bad(i, "the network has no room left for this subnet");
    }
    const Network subnet{taken ? (*taken | hosts) + 1 : network.first, length, network.width};
    taken = subnet.last();
    subnets.push_back(network_value(subnet));
  }
  return Value::list(std::move(subnets), Type::string());
}

Attempt<Value> cidrcontains(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Network outer, read_network(call, 0));
  BOOST_OUTCOME_TRY(const Network inner, read_network(call, 1, BareAddress::allowed));
  if (outer.width != inner.width) {
    return bad(1, "IPv4 and IPv6 cannot be compared");
  }
  return Value::boolean(outer.first <= inner.first && inner.last() <= outer.last());
}

}  // namespace

void add_networks(Table& table) {
  const Parameter network = a_string("network");
  table.add("cidrcontains", {network, a_string("address")}, Type::boolean(), cidrcontains).never_null = false;
  table.add("cidrhost", {network, a_number("host")}, Type::string(), cidrhost);
  table.add("cidrnetmask", {network}, Type::string(), cidrnetmask);
  table.add("cidrsubnet", {network, a_number("bits"), a_number("subnet")}, Type::string(), cidrsubnet);
  table.add("cidrsubnets", {network}, Type::list(Type::string()), cidrsubnets).variadic = a_number("bits");
}

}  // namespace costack::hcl::functions
