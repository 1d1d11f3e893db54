#include "stage.h"
Step power(1);
