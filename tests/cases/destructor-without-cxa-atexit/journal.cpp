#include "journal.h"

Journal journal;
