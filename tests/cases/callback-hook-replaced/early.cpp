#include "../common.h"
extern int (*put_char)(char);
int early_result = opaque(put_char)('a');
int main() { return opaque(early_result) != -1 || opaque(put_char)('b') != 'b'; }
