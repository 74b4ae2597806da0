//! Elementary functions: the platform's with `std`, which vectorise, and otherwise `libm`'s.

macro_rules! elementary {
    ($($name:ident = $float:ident::$method:ident),*) => {$(
        #[inline(always)]
        pub fn $name(x: $float) -> $float {
            #[cfg(feature = "std")]
            return x.$method();
            #[cfg(not(feature = "std"))]
            return libm::$name(x);
        }
    )*};
}

elementary!(sqrtf = f32::sqrt, sqrt = f64::sqrt, log = f64::ln, cos = f64::cos);
