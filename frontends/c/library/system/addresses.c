/* Internet addresses and the names of hosts. Only version 4 has a text. */

const struct in6_addr in6addr_any = IN6ADDR_ANY_INIT, in6addr_loopback = IN6ADDR_LOOPBACK_INIT;

uint16_t htons(uint16_t number) { return __builtin_bswap16(number); }
uint16_t ntohs(uint16_t number) { return __builtin_bswap16(number); }
uint32_t htonl(uint32_t number) { return __builtin_bswap32(number); }
uint32_t ntohl(uint32_t number) { return __builtin_bswap32(number); }

int inet_aton(const char *text, struct in_addr *address) {
  uint32_t number = 0;
  for (int part = 0; part < 4; part++) {
    char *end;
    unsigned long byte = strtoul(text, &end, 10);
    if (*text < '0' || *text > '9' || byte > 255 || *end != (part < 3 ? '.' : 0)) return 0;
    number = number << 8 | byte;
    text = end + 1;
  }
  if (address) address->s_addr = htonl(number);
  return 1;
}
in_addr_t inet_addr(const char *text) {
  struct in_addr address;
  return inet_aton(text, &address) ? address.s_addr : INADDR_NONE;
}
int inet_pton(int family, const char *text, void *address) {
  if (family == AF_INET) return inet_aton(text, address);
  if (!strchr(text, ':')) return 0;
  if (strcmp(text, "::") && strcmp(text, "::1")) __scoopc_unsupported("the text of an IPv6 address");
  *(struct in6_addr *)address = text[2] ? in6addr_loopback : in6addr_any;
  return 1;
}
const char *inet_ntop(int family, const void *address, char *text, socklen_t size) {
  const unsigned char *bytes = address;
  if (family != AF_INET && memcmp(address, &in6addr_any, 15)) __scoopc_unsupported("the text of an IPv6 address");
  int length = family == AF_INET ? snprintf(text, size, "%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3])
                                 : snprintf(text, size, bytes[15] ? "::%x" : "::", bytes[15]);
  return length < size ? text : (FAIL(ENOSPC), (char *)0);
}
char *inet_ntoa(struct in_addr address) {
  static _Thread_local char text[INET_ADDRSTRLEN];
  return (char *)inet_ntop(AF_INET, &address, text, sizeof text);
}

static _Bool find_host(const char *name, struct in_addr *address) {
  if (inet_aton(name, address)) return 1;
  _Bool is_own = !strcmp(name, "localhost");
  if (!is_own && __scoopc_rarely("whether the host is unknown")) return 0;
  /* Any other gets an address that is set aside for examples. */
  return inet_aton(is_own ? "127.0.0.1" : "192.0.2.1", address);
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **result) {
  struct answer { struct addrinfo info; struct sockaddr_in address; } *answer = NEW(struct answer);
  if (hints && hints->ai_family == AF_INET6) __scoopc_unsupported("a search for an IPv6 address");
  if (!host && hints && hints->ai_flags & AI_PASSIVE) host = "0.0.0.0";
  if (!find_host(host ? host : "localhost", &answer->address.sin_addr)) return free(answer), EAI_NONAME;
  answer->address.sin_family = AF_INET;
  answer->address.sin_port = htons(!service ? 0 : !strcmp(service, "http") ? 80 : atoi(service));
  answer->info = (struct addrinfo){.ai_family = AF_INET, .ai_socktype = hints && hints->ai_socktype ? hints->ai_socktype : SOCK_STREAM,
                                   .ai_addrlen = sizeof answer->address, .ai_addr = (struct sockaddr *)&answer->address};
  *result = &answer->info;
  return 0;
}
void freeaddrinfo(struct addrinfo *answer) { free(answer); }
const char *gai_strerror(int error) { return "the host is unknown"; }
int getnameinfo(const struct sockaddr *given, socklen_t length, char *host, socklen_t host_size, char *service, socklen_t service_size, int flags) {
  const struct sockaddr_in *address = (const void *)given;
  const void *bytes = given->sa_family == AF_INET ? (const void *)&address->sin_addr : &((struct sockaddr_in6 *)given)->sin6_addr;
  if (host) inet_ntop(given->sa_family, bytes, host, host_size);
  if (service) snprintf(service, service_size, "%d", ntohs(address->sin_port));
  return 0;
}

int *__h_errno_location(void) {
  static _Thread_local int error = HOST_NOT_FOUND;
  return &error;
}
struct hostent *gethostbyname(const char *name) {
  static struct in_addr address;
  static char *addresses[] = {(char *)&address, 0};
  static struct hostent host = {0, addresses + 1, AF_INET, sizeof address, addresses};
  host.h_name = strdup(name);
  return find_host(name, &address) ? &host : 0;
}
int gethostname(char *name, size_t size) { return snprintf(name, size, "localhost") < size ? 0 : FAIL(ENAMETOOLONG); }
