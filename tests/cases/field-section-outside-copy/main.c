__attribute__((section(".shared_ram"))) volatile int mailbox_version = 3;
volatile int retries = 5;

int main(void) { return mailbox_version != 3 || retries != 5; }
