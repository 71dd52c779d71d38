//! The loader, the instance, and the validation layer's messages.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, khr, vk};
use spvhone_job::Error;

use super::Doing;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The newest Vulkan 1.x that `spvhone-job`'s registry describes.
pub const NEWEST_MINOR: u32 = 4;

type Messages = Mutex<Vec<String>>;

pub struct Instance {
    pub raw: ash::Instance,
    /// What the loader offers, enabled or not.
    pub extensions: Vec<String>,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The messenger holds a pointer to this.
    messages: Arc<Messages>,
    /// Keeps the loader loaded.
    _entry: ash::Entry,
}

pub(super) fn names(extensions: &[vk::ExtensionProperties]) -> Vec<String> {
    extensions.iter().filter_map(|e| Some(e.extension_name_as_c_str().ok()?.to_str().ok()?.to_owned())).collect()
}

/// macOS searches none of the folders that the Vulkan SDK and Homebrew put it in. MoltenVK can stand in for it.
fn loader() -> Result<ash::Entry, ash::LoadingError> {
    let sdk = std::env::var_os("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("lib"));
    let folders = Vec::from_iter(sdk.into_iter().chain(["/usr/local/lib", "/opt/homebrew/lib"].map(PathBuf::from)));
    let names = ["libvulkan.1.dylib", "libMoltenVK.dylib"].into_iter().filter(|_| cfg!(target_os = "macos"));
    let mut others = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    // SAFETY: the system's Vulkan loader is trusted, and `Instance::_entry` outlives every use of it.
    unsafe { ash::Entry::load().or_else(|error| others.find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error)) }
}

impl Instance {
    pub fn new(validate: bool) -> Result<Arc<Instance>, Error> {
        let entry = loader().map_err(|error| Error::NoDriver(format!("the Vulkan loader is missing ({error})")))?;
        // SAFETY: a query without arguments.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.doing("list its extensions")?;
        let extensions = names(&offered);

        let (mut enabled, mut layers) = (Vec::new(), Vec::new());
        let mut flags = vk::InstanceCreateFlags::empty();
        if extensions.iter().any(|name| name.as_bytes() == khr::portability_enumeration::NAME.to_bytes()) {
            enabled.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        if validate {
            enabled.push(ext::debug_utils::NAME.as_ptr());
            layers.push(VALIDATION_LAYER.as_ptr());
        }
        let application = vk::ApplicationInfo::default()
            .application_name(c"spvhone")
            .api_version(vk::make_api_version(0, 1, NEWEST_MINOR, 0));
        let info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_extension_names(&enabled)
            .enabled_layer_names(&layers);
        // SAFETY: the names are static, and the rest outlives the call.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::Driver(
                "the Vulkan validation layer is missing: install it (the Vulkan SDK has it; on Debian and Ubuntu: \
                 apt install vulkan-validationlayers), or set VK_LAYER_PATH. If it is there, VK_LOADER_DEBUG=error tells why it \
                 does not load"
                    .into(),
            ),
            _ => Error::NoDriver(format!("the loader found no working driver ({error:?})")),
        })?;

        let mut instance = Instance { raw, extensions, messenger: None, messages: Arc::default(), _entry: entry };
        if validate {
            instance.listen()?;
        }
        Ok(Arc::new(instance))
    }

    fn listen(&mut self) -> Result<(), Error> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let functions = ext::debug_utils::Instance::new(&self._entry, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        // SAFETY: `drop` destroys the messenger before `messages` goes.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }.doing("listen to the layer")?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }

    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes valid data, and the pointer that `listen` gave it.
    let (id, text, messages) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    // It is given for any write to `Layer`, even of 0, as every frame here has one layer.
    if id == Some(c"Undefined-Value-Layer-Written") {
        return vk::FALSE;
    }
    let message =
        format!("{}: {}", id.unwrap_or_default().to_string_lossy(), text.unwrap_or_default().to_string_lossy());
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device holds an `Arc` of this, so none is left.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
