//! Z3's C interface, loaded on first use: a program that needs no solver does not pay for one.
#![allow(unsafe_code, non_snake_case)]

use libloading::Library;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::PathBuf;
use std::sync::OnceLock;

const OLDEST: (c_uint, c_uint) = (5, 3);

/// Any object of Z3's.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

impl Handle {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

// SAFETY: Z3's objects belong to a context and to no thread. `Context` uses them from one thread
// at a time, except in `Z3_interrupt`, which is made for other threads.
unsafe impl Send for Handle {}

type H = Handle;

macro_rules! interface {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            fn bind(library: Library) -> Result<Api, libloading::Error> {
                // SAFETY: the signatures are those of z3_api.h, and the library stays loaded.
                unsafe {
                    Ok(Api {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

interface! {
    Z3_get_version(*mut c_uint, *mut c_uint, *mut c_uint, *mut c_uint);
    Z3_mk_config() -> H;
    Z3_del_config(H);
    Z3_mk_context_rc(H) -> H;
    Z3_del_context(H);
    Z3_set_error_handler(H, Option<extern "C" fn(H, c_int)>);
    Z3_get_error_code(H) -> c_int;
    Z3_interrupt(H);
    Z3_inc_ref(H, H);
    Z3_dec_ref(H, H);
    Z3_mk_string_symbol(H, *const c_char) -> H;
    Z3_mk_int_symbol(H, c_int) -> H;
    Z3_mk_params(H) -> H;
    Z3_params_inc_ref(H, H);
    Z3_params_dec_ref(H, H);
    Z3_params_set_uint(H, H, H, c_uint);
    Z3_params_set_bool(H, H, H, bool);
    Z3_mk_bool_sort(H) -> H;
    Z3_mk_int_sort(H) -> H;
    Z3_mk_array_sort(H, H, H) -> H;
    Z3_mk_const(H, H, H) -> H;
    Z3_mk_numeral(H, *const c_char, H) -> H;
    Z3_mk_true(H) -> H;
    Z3_mk_false(H) -> H;
    Z3_mk_not(H, H) -> H;
    Z3_mk_and(H, c_uint, *const H) -> H;
    Z3_mk_or(H, c_uint, *const H) -> H;
    Z3_mk_add(H, c_uint, *const H) -> H;
    Z3_mk_mul(H, c_uint, *const H) -> H;
    Z3_mk_eq(H, H, H) -> H;
    Z3_mk_le(H, H, H) -> H;
    Z3_mk_div(H, H, H) -> H;
    Z3_mk_mod(H, H, H) -> H;
    Z3_mk_ite(H, H, H, H) -> H;
    Z3_mk_int2bv(H, c_uint, H) -> H;
    Z3_mk_bv2int(H, H, bool) -> H;
    Z3_mk_bvand(H, H, H) -> H;
    Z3_mk_bvor(H, H, H) -> H;
    Z3_mk_bvxor(H, H, H) -> H;
    Z3_mk_select(H, H, H) -> H;
    Z3_mk_store(H, H, H, H) -> H;
    Z3_mk_const_array(H, H, H) -> H;
    Z3_mk_simple_solver(H) -> H;
    Z3_solver_inc_ref(H, H);
    Z3_solver_dec_ref(H, H);
    Z3_solver_set_params(H, H, H);
    Z3_solver_push(H, H);
    Z3_solver_pop(H, H, c_uint);
    Z3_solver_assert(H, H, H);
    Z3_solver_check_assumptions(H, H, c_uint, *const H) -> c_int;
    Z3_solver_get_model(H, H) -> H;
    Z3_solver_get_unsat_core(H, H) -> H;
    Z3_model_inc_ref(H, H);
    Z3_model_dec_ref(H, H);
    Z3_model_eval(H, H, H, bool, *mut H) -> bool;
    Z3_get_bool_value(H, H) -> c_int;
    Z3_is_numeral_ast(H, H) -> bool;
    Z3_get_numeral_string(H, H) -> *const c_char;
    Z3_ast_vector_inc_ref(H, H);
    Z3_ast_vector_dec_ref(H, H);
    Z3_ast_vector_size(H, H) -> c_uint;
    Z3_ast_vector_get(H, H, c_uint) -> H;
}

/// The library that `SCOOPC_Z3` names. Without that, the first that is new enough of: one beside
/// the executable, the one that the build installed, and the system's.
pub fn api() -> Result<&'static Api, String> {
    static API: OnceLock<Result<Api, String>> = OnceLock::new();
    let load = || {
        if let Some(path) = std::env::var_os("SCOOPC_Z3") {
            return open(path.into());
        }
        let name = libloading::library_filename("z3");
        let beside = std::env::current_exe().map(|exe| exe.with_file_name(&name));
        let built = option_env!("SCOOPC_BUILT_Z3").map(PathBuf::from);
        let mut paths = beside.into_iter().chain(built).chain([name.clone().into()]);
        (paths.find_map(|path| open(path).ok())).ok_or_else(|| {
            let (major, minor) = OLDEST;
            format!("set SCOOPC_Z3 to the library of Z3 {major}.{minor} or later")
        })
    };
    API.get_or_init(load).as_ref().map_err(String::clone)
}

fn open(path: PathBuf) -> Result<Api, String> {
    // SAFETY: loading Z3 runs only its own initialisers.
    let library = unsafe { Library::new(&path) };
    let api = (library.and_then(Api::bind)).map_err(|cause| cause.to_string())?;
    let [mut major, mut minor, mut build, mut revision] = [0; 4];
    // SAFETY: it writes the four numbers.
    unsafe { (api.Z3_get_version)(&mut major, &mut minor, &mut build, &mut revision) };
    match (major, minor) >= OLDEST {
        true => Ok(api),
        false => Err(format!(
            "{} is Z3 {major}.{minor}, which is too old",
            path.display()
        )),
    }
}
