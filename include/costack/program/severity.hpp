#pragma once

namespace costack {

enum class Severity { debug, info, warning, error };

}  // namespace costack
