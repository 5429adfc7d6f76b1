#pragma once

#include <functional>
#include <optional>
#include <string>

#include <boost/asio/awaitable.hpp>

#include "policy/rules.hpp"

namespace costack::pulumi {

/// Pulumi's policy protocol over a pack. Each call takes and gives a message's bytes, and throws to refuse.
class AnalyzerService {
 public:
  using Source = std::function<PolicyPack(const ReviewedStack&)>;
  using Reply = boost::asio::awaitable<std::string>;

  explicit AnalyzerService(Source source) : source_(std::move(source)) {}

  Reply configure_stack(std::string request);
  Reply get_analyzer_info(std::string request);
  Reply configure(std::string request);
  Reply remediate(std::string request);
  Reply analyze(std::string request);
  Reply analyze_stack(std::string request);

 private:
  PolicyPack& pack();
  const policy::RulesPtr& rules();

  Source source_;
  ReviewedStack stack_;
  std::optional<PolicyPack> pack_;
  policy::RulesPtr rules_;
};

}  // namespace costack::pulumi
