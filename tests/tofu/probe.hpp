#pragma once

#include "tofu/harness.hpp"

namespace costack::testing {

inline const std::string thing = "probe:index:probe_thing";

/// The provider in tests/peers/tofu.
struct Probe : Host {
  Probe() { start("6"); }

  void start(const char* protocol) {
    launch({.binary = peer("probe"), .environment = {{"PROBE_PROTOCOL", protocol}}},
           {{"region", "north"}, {"api_key", "canary-key"}});
  }

  static Map in_mode(const char* mode) { return {{"name", "a"}, {"mode", mode}, {"password", "canary\"word"}}; }

  ChangeReply create(const Map& inputs) { return ask(&Provider::create, {.type = thing, .inputs = inputs}); }

  DiffReply diff(const ObjectState& prior, const Map& inputs, std::vector<PropertyPath> ignored = {}) {
    return ask(&Provider::diff, {.type = thing, .prior = prior, .inputs = inputs, .ignore_changes = ignored});
  }
};

}  // namespace costack::testing
