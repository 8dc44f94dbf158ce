note
	description: "The machine, which is taken to run 64-bit Unix."

class
	PLATFORM

feature -- Status

	is_unix, is_64_bits, is_thread_capable, is_scoop_capable, is_little_endian: BOOLEAN = True

	is_dotnet, is_windows, is_mac, is_vms, is_vxworks: BOOLEAN = False

feature -- Sizes

	boolean_bytes, character_8_bytes, integer_8_bytes, natural_8_bytes: INTEGER = 1

	integer_16_bytes, natural_16_bytes: INTEGER = 2

	character_32_bytes, integer_32_bytes, natural_32_bytes, real_32_bytes: INTEGER = 4

	integer_64_bytes, natural_64_bytes, real_64_bytes, pointer_bytes: INTEGER = 8

	boolean_bits, character_8_bits, integer_8_bits, natural_8_bits: INTEGER = 8

	integer_16_bits, natural_16_bits: INTEGER = 16

	character_32_bits, integer_32_bits, natural_32_bits, real_32_bits: INTEGER = 32

	integer_64_bits, natural_64_bits, real_64_bits, pointer_bits: INTEGER = 64

end
