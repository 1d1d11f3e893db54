void __libc_init_array(void) {}
