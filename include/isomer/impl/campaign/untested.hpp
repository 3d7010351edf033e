#pragma once

// Enters in a campaign's state why graphs were not tested.

#include <string>
#include <vector>

#include "isomer/impl/campaign/case_files.hpp"
#include "isomer/impl/storage/campaign_state.hpp"

namespace isomer::detail {

inline void enter_notices(CampaignState& state, Compiler& compiler) {
  std::vector<BackendMessage> refusals;
  std::vector<BackendMessage> faults;
  for (const Notice& notice : compiler.take_notices()) {
    BackendMessage message{opening_of(notice.message), notice.ruled_out.empty() ? 1 : 0};
    if (!notice.ruled_out.empty()) message.ruled_out.push_back(notice.ruled_out);
    (notice.is_refusal ? refusals : faults).push_back(std::move(message));
  }
  add_messages(state.refusals, refusals);
  add_messages(state.faults, faults);
}

inline void enter_untested(CampaignState& state, const Case& subject, const std::vector<Verdict>& verdicts,
                           const Settings& settings) {
  for (const Verdict& verdict : verdicts) {
    if (verdict.tested || verdict.outcome.ok()) continue;
    const std::string command = subject.is_derived() ? "" : command_for(settings, subject.seed);
    add_messages(verdict.outcome.status == Outcome::Status::unsupported ? state.refusals : state.faults,
                 {{opening_of(verdict.outcome.message), 1, {}, command}});
  }
}

}  // namespace isomer::detail
