extern int pool_free;
int buffers;
__attribute__((constructor(300))) static void network_init(void) {
    buffers = pool_free / 2;
    pool_free -= buffers;
}
int main(void) { return buffers != 8 || pool_free != 8; }
