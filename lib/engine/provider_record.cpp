#include "engine/provider_record.hpp"
