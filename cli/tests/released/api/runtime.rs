//! `spvhone-runtime`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use spvhone_runtime as runtime;

use super::*;

fn items() {
    let _: usize = runtime::amber::MAX_SCRIPT_SIZE;
    item! { runtime::amber::Problem: [Send + Sync + Clone + Eq + Serialize + DeserializeOwned + Error]
        fields!(T { line: usize, message: String });
    }
    item! { runtime::amber::Language: [Send + Sync + Copy + Debug + Eq]
        _ = [T::Glsl, T::Hlsl, T::Assembly, T::Binary];
    }
    item! { runtime::amber::Source: [Send + Sync + Clone + Debug]
        fields!(T { name: String, stage: Option<runtime::job::StageKind>, language: runtime::amber::Language,
            target_env: Option<String>, bytes: Vec<u8>, origin: runtime::amber::Origin });
    }
    item! { runtime::amber::Origin: [Send + Sync + Clone + Debug + Eq]
        _ = [T::Inline(any::<usize>()), T::File(any::<String>()), T::VirtualFile(any::<String>())];
        let (T::Inline(..) | T::File(..) | T::VirtualFile(..)) = any();
    }
    item! { runtime::amber::Script: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        fields!(T { job: runtime::job::Job, warnings: Vec<runtime::amber::Problem> });
        let _: Result<T, runtime::amber::Problem> = T::load(any::<&str>(), any::<&mut dyn runtime::amber::Host>());
        let _: usize = T::expectations(any::<&T>());
        let _: Result<Vec<runtime::amber::Problem>, runtime::Error> = T::run(any::<&T>(), any::<&runtime::Device>());
    }
    item! { runtime::job::Job: [Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned]
        fields!(T { requirements: Vec<runtime::job::Requirement>, shaders: Vec<runtime::job::Shader>, buffers:
            Vec<runtime::job::Buffer>, images: Vec<runtime::job::Image>, samplers: Vec<runtime::job::Sampler>,
            pipelines: Vec<runtime::job::Pipeline>, commands: Vec<runtime::job::Command> });
        let _: Vec<&str> = T::passes(any::<&T>());
        let _: Vec<runtime::job::Resource> = T::written(any::<&T>());
        _ = T::resources(any::<&T>());
        let _: &[u8] = T::data(any::<&T>(), any::<runtime::job::Resource>());
        let _: &str = T::name(any::<&T>(), any::<runtime::job::Resource>());
        let _: Option<runtime::Element> = T::element(any::<&T>(), any::<runtime::job::Resource>());
    }
    item! { runtime::job::Requirement: [Send + Sync + Clone + Debug + Ord + Serialize + DeserializeOwned]
        _ = [T::Feature(any::<String>()), T::Extension(any::<String>()), T::InstanceExtension(any::<String>()),
            T::Property(any::<String>())];
    }
    item! { runtime::job::Command: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        _ = [T::Dispatch { pipeline: any::<usize>(), groups: any::<[u32; 3]>(), timed: any::<bool>() },
            T::Draw(any::<runtime::job::Draw>()), T::Clear { image: any::<usize>(), level: any::<u32>(), value:
            any::<[f64; 4]>() }, T::Copy { from: any::<runtime::job::Resource>(), to: any::<runtime::job::Resource>() },
            T::Repeat { count: any::<u32>(), commands: any::<Vec<T>>() }, T::Checkpoint(any::<usize>())];
    }
    item! { runtime::job::Draw: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        fields!(T { pipeline: usize, vertex_buffers: Vec<usize>, indices: Option<(usize, u32)>, first: u32, count: u32,
            first_instance: u32, instances: u32, timed: bool });
        let _: T = T::new(any::<usize>(), any::<u32>());
    }
    item! { runtime::job::Graphics: [Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned]
        fields!(T { size: [u32; 2], colors: Vec<Option<runtime::job::Attachment>>, resolves:
            Vec<Option<runtime::job::Attachment>>, depth_stencil: Option<runtime::job::Attachment>, attributes:
            Vec<runtime::job::Attribute>, topology: runtime::job::Topology, primitive_restart: bool,
            patch_control_points: u32, polygon_mode: runtime::job::PolygonMode, viewport:
            Option<runtime::job::Viewport>, depth: runtime::job::Depth, stencil: Option<[runtime::job::Stencil; 2]>,
            blend: Option<runtime::job::Blend> });
        let _: T = T::new(any::<[u32; 2]>(), any::<&[usize]>());
    }
    item! { runtime::job::Attachment: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { image: usize, level: u32 });
    }
    item! { runtime::job::Attribute: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { location: u32, format: runtime::Format, offset: u32, stride: u32, per_instance: bool });
    }
    item! { runtime::job::Viewport: [Send + Sync + Copy + Debug + PartialEq + Serialize + DeserializeOwned]
        built!(T { origin: [f32; 2], size: [f32; 2], depth_range: [f32; 2] });
    }
    item! { runtime::job::Depth: [Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned]
        fields!(T { test: bool, write: bool, compare: runtime::job::CompareOp, clamp: bool, bounds: Option<[f32; 2]>,
            bias: Option<[f32; 3]> });
    }
    item! { runtime::job::Stencil: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        built!(T { fail: runtime::job::StencilOp, pass: runtime::job::StencilOp, depth_fail: runtime::job::StencilOp,
            compare: runtime::job::CompareOp, compare_mask: u32, write_mask: u32, reference: u32 });
    }
    item! { runtime::job::Blend: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { color: runtime::job::BlendEquation, alpha: runtime::job::BlendEquation });
    }
    item! { runtime::job::BlendEquation: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { source: runtime::job::BlendFactor, destination: runtime::job::BlendFactor, op: runtime::job::BlendOp
            });
    }
    item! { runtime::job::Topology: [Send + Sync + Copy + Debug + Default + Eq + Hash + Serialize + DeserializeOwned]
        let (T::PointList | T::LineList | T::LineStrip | T::TriangleList | T::TriangleStrip | T::TriangleFan |
            T::LineListWithAdjacency | T::LineStripWithAdjacency | T::TriangleListWithAdjacency |
            T::TriangleStripWithAdjacency | T::PatchList) = any();
    }
    item! { runtime::job::PolygonMode: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        let (T::Fill | T::Line | T::Point) = any();
    }
    item! { runtime::job::CompareOp: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        let (T::Never | T::Less | T::Equal | T::LessOrEqual | T::Greater | T::NotEqual | T::GreaterOrEqual | T::Always)
            = any();
    }
    item! { runtime::job::StencilOp: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        let (T::Keep | T::Zero | T::Replace | T::IncrementAndClamp | T::DecrementAndClamp | T::Invert |
            T::IncrementAndWrap | T::DecrementAndWrap) = any();
    }
    item! { runtime::job::BlendFactor: [Send + Sync + Copy + Debug + Ord + Serialize + DeserializeOwned]
        let (T::Zero | T::One | T::SrcColor | T::OneMinusSrcColor | T::DstColor | T::OneMinusDstColor | T::SrcAlpha |
            T::OneMinusSrcAlpha | T::DstAlpha | T::OneMinusDstAlpha | T::ConstantColor | T::OneMinusConstantColor |
            T::ConstantAlpha | T::OneMinusConstantAlpha | T::SrcAlphaSaturate | T::Src1Color | T::OneMinusSrc1Color |
            T::Src1Alpha | T::OneMinusSrc1Alpha) = any();
    }
    item! { runtime::job::BlendOp: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        _ = [T::Add, T::Subtract, T::ReverseSubtract, T::Min, T::Max];
    }
    item! { runtime::job::Shader: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { name: String, words: Vec<u32> });
    }
    item! { runtime::job::StageKind: [Send + Sync + Copy + Debug + Ord + Hash + Serialize + DeserializeOwned]
        _ = [T::Vertex, T::TessellationControl, T::TessellationEvaluation, T::Geometry, T::Fragment, T::Compute];
    }
    item! { runtime::job::SubgroupSize: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        _ = [T::Min, T::Max, T::Exactly(any::<u32>())];
        let (T::Min | T::Max | T::Exactly(..)) = any();
    }
    item! { runtime::job::Stage: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        fields!(T { kind: runtime::job::StageKind, shader: usize, entry: String, specialization: Vec<(u32, Vec<u8>)>,
            subgroup_size: Option<runtime::job::SubgroupSize>, full_subgroups: bool, varying_subgroup_size: bool });
        let _: T = T::new(any::<runtime::job::StageKind>(), any::<usize>(), any::<String>());
        let _: BTreeMap<u32, u64> = T::spec_values(any::<&T>());
    }
    item! { runtime::job::DescriptorKind: [Send + Sync + Copy + Debug + Eq + Hash + Serialize + DeserializeOwned]
        _ = [T::Sampler, T::CombinedImageSampler, T::SampledImage, T::StorageImage, T::UniformTexelBuffer,
            T::StorageTexelBuffer, T::UniformBuffer, T::StorageBuffer, T::UniformBufferDynamic,
            T::StorageBufferDynamic];
    }
    item! { runtime::job::Descriptor: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        _ = [T::Buffer { buffer: any::<usize>(), offset: any::<u64>(), range: any::<Option<u64>>(), dynamic_offset:
            any::<u32>() }, T::Texels { buffer: any::<usize>(), format: any::<runtime::Format>() }, T::Image { image:
            any::<usize>(), base_level: any::<u32>(), sampler: any::<Option<usize>>() }, T::Sampler(any::<usize>())];
        let _: T = T::buffer(any::<usize>());
    }
    item! { runtime::job::Binding: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { set: u32, binding: u32, kind: runtime::job::DescriptorKind, descriptors:
            Vec<runtime::job::Descriptor> });
    }
    item! { runtime::job::Pipeline: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        fields!(T { name: String, stages: Vec<runtime::job::Stage>, bindings: Vec<runtime::job::Binding>,
            push_constants: Vec<u8>, graphics: Option<runtime::job::Graphics> });
        let _: T = T::new(any::<String>(), any::<Vec<runtime::job::Stage>>());
    }
    item! { runtime::job::Resource: [Send + Sync + Copy + Debug + Ord + Hash + Serialize + DeserializeOwned]
        _ = [T::Buffer(any::<usize>()), T::Image(any::<usize>())];
        let (T::Buffer(..) | T::Image(..)) = any();
    }
    item! { runtime::job::Buffer: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        fields!(T { name: String, data: Vec<u8>, element: Option<runtime::Element> });
        let _: T = T::new(any::<String>(), any::<Vec<u8>>());
    }
    item! { runtime::job::ImageKind: [Send + Sync + Copy + Debug + Eq + Serialize + DeserializeOwned]
        _ = [T::D1, T::D2, T::D3, T::D1Array, T::D2Array, T::Cube, T::CubeArray];
    }
    item! { runtime::job::Image: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        fields!(T { name: String, format: runtime::Format, kind: runtime::job::ImageKind, size: [u32; 3], layers: u32,
            levels: u32, samples: u32, data: Vec<u8> });
        let _: T = T::new(any::<String>(), any::<runtime::Format>(), any::<u32>(), any::<u32>());
        let _: [u32; 3] = T::level_size(any::<&T>(), any::<u32>());
        let _: u64 = T::level_texels(any::<&T>(), any::<u32>());
        let _: u64 = T::byte_size(any::<&T>());
    }
    item! { runtime::job::Filter: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        let (T::Nearest | T::Linear) = any();
    }
    item! { runtime::job::AddressMode: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        let (T::Repeat | T::MirroredRepeat | T::ClampToEdge | T::ClampToBorder | T::MirrorClampToEdge) = any();
    }
    item! { runtime::job::BorderColor: [Send + Sync + Copy + Debug + Default + Eq + Serialize + DeserializeOwned]
        let (T::FloatTransparentBlack | T::IntTransparentBlack | T::FloatOpaqueBlack | T::IntOpaqueBlack |
            T::FloatOpaqueWhite | T::IntOpaqueWhite) = any();
    }
    item! { runtime::job::Sampler: [Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned]
        fields!(T { mag_filter: runtime::job::Filter, min_filter: runtime::job::Filter, mipmap_filter:
            runtime::job::Filter, address_modes: [runtime::job::AddressMode; 3], border_color:
            runtime::job::BorderColor, min_lod: f32, max_lod: f32, unnormalized_coordinates: bool, compare:
            Option<runtime::job::CompareOp> });
    }
    let _: &runtime::reflect::Dim = any();
    let _: &runtime::reflect::ExecutionModel = any();
    let _: &runtime::reflect::ImageFormat = any();
    item! { runtime::reflect::Member: [Send + Sync + Debug + Eq]
        fields!(T { name: String, offset: u32, ty: runtime::reflect::Type });
    }
    item! { runtime::reflect::Scalar: [Send + Sync + Copy + Debug + Eq + Display]
        _ = [T::Bool, T::Int(any::<u32>()), T::Uint(any::<u32>()), T::Float(any::<u32>()), T::BFloat16, T::Address];
        let _: u32 = T::size(any::<T>());
    }
    item! { runtime::reflect::Struct: [Send + Sync + Debug + Eq]
        fields!(T { name: String, members: Vec<runtime::reflect::Member> });
    }
    item! { runtime::reflect::Type: [Send + Sync + Clone + Debug + Eq + Display]
        _ = [T::Scalar(any::<runtime::reflect::Scalar>()), T::Vector(any::<runtime::reflect::Scalar>(), any::<u32>()),
            T::Matrix { scalar: any::<runtime::reflect::Scalar>(), columns: any::<u32>(), rows: any::<u32>(), stride:
            any::<u32>(), row_major: any::<bool>() }, T::Array { element: any::<Arc<T>>(), length: any::<Option<u32>>(),
            stride: any::<u32>() }, T::Struct(any::<Arc<runtime::reflect::Struct>>()), T::Opaque];
        let _: u64 = T::size(any::<&T>());
        let _: Option<(&runtime::reflect::Member, u32)> = T::runtime_array(any::<&T>());
    }
    item! { runtime::reflect::Error: [Send + Sync + Clone + Eq + Error]
        _ = [T::Invalid(any::<String>()), T::EntryPoint(any::<String>())];
    }
    item! { runtime::reflect::Interface: [Send + Sync + Clone + Debug]
        fields!(T { entry: String, stage: runtime::reflect::ExecutionModel, workgroup_size: [u32; 3], shared_memory:
            u64, writes_depth: bool, bindings: Vec<runtime::reflect::Binding>, push_constants:
            Option<runtime::reflect::PushConstants>, spec_constants: Vec<runtime::reflect::SpecConstant>, inputs:
            Vec<runtime::reflect::Varying>, outputs: Vec<runtime::reflect::Varying> });
    }
    item! { runtime::reflect::Binding: [Send + Sync + Clone + Debug]
        fields!(T { set: u32, binding: u32, name: String, id: u32, count: Option<u32>, kind:
            runtime::reflect::BindingKind, used: bool, writable: bool });
    }
    item! { runtime::reflect::BindingKind: [Send + Sync + Clone + Debug]
        _ = [T::StorageBuffer(any::<runtime::reflect::Type>()), T::UniformBuffer(any::<runtime::reflect::Type>()),
            T::StorageImage(any::<runtime::reflect::Image>()), T::SampledImage(any::<runtime::reflect::Image>()),
            T::CombinedImageSampler(any::<runtime::reflect::Image>()),
            T::InputAttachment(any::<runtime::reflect::Image>()), T::Sampler, T::Other];
    }
    item! { runtime::reflect::Image: [Send + Sync + Copy + Debug + Eq]
        fields!(T { scalar: runtime::reflect::Scalar, dim: runtime::reflect::Dim, depth: bool, arrayed: bool,
            multisampled: bool, format: runtime::reflect::ImageFormat });
    }
    item! { runtime::reflect::PushConstants: [Send + Sync + Clone + Debug]
        fields!(T { id: u32, ty: runtime::reflect::Type });
    }
    item! { runtime::reflect::SpecConstant: [Send + Sync + Clone + Debug]
        fields!(T { id: u32, name: String, scalar: runtime::reflect::Scalar });
    }
    item! { runtime::reflect::Varying: [Send + Sync + Clone + Debug]
        fields!(T { name: String, location: u32, component: u32, ty: runtime::reflect::Type });
    }
    let _: Result<runtime::reflect::Interface, runtime::reflect::Error> =
        runtime::reflect::reflect(any::<&[u32]>(), any::<Option<&str>>(), any::<&BTreeMap<u32, u64>>());
    let _: Result<Vec<(String, runtime::reflect::ExecutionModel)>, runtime::reflect::Error> =
        runtime::reflect::entry_points(any::<&[u32]>());
    item! { runtime::Device: [Send + Sync]
        let _: Result<Vec<runtime::DeviceInfo>, runtime::Error> = T::list();
        let _: Result<T, runtime::Error> = T::open(any::<&runtime::DeviceOptions>());
        let _: &runtime::DeviceInfo = T::info(any::<&T>());
        let _: bool = T::supports(any::<&T>(), any::<&runtime::job::Requirement>());
        let _: Result<runtime::Prepared, runtime::Error> = T::prepare(any::<&T>(), any::<&runtime::job::Job>());
        let _: Result<Vec<BTreeMap<String, f64>>, runtime::Error> = T::statistics(any::<&T>(),
            any::<&runtime::job::Job>());
        let _: Vec<String> = T::take_validation_messages(any::<&T>());
    }
    item! { runtime::DeviceInfo: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned + Display]
        fields!(T { index: usize, name: String, kind: runtime::DeviceKind, vendor_id: u32, driver: String, vulkan: [u32;
            3], subgroup_size: u32, timestamps: bool, limits: runtime::Limits });
        let _: Result<&T, runtime::Error> = T::select(any::<&[runtime::DeviceInfo]>(), any::<Option<&str>>());
    }
    item! { runtime::DeviceKind: [Send + Sync + Copy + Debug + Ord + Serialize + DeserializeOwned + Display]
        _ = [T::Discrete, T::Integrated, T::Virtual, T::Other, T::Cpu];
    }
    item! { runtime::DeviceOptions: [Send + Sync + Clone + Debug + Default]
        fields!(T { select: Option<String>, validate: bool, timeout: Duration });
    }
    item! { runtime::Limits: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        fields!(T { groups: [u32; 3], invocations: u32, shared_memory: u32, storage_range: u32, uniform_range: u32,
            push_constants: u32 });
    }
    item! { runtime::Element: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        built!(T { stride: usize, fields: Vec<runtime::Field> });
    }
    item! { runtime::Field: [Send + Sync + Copy + Debug + Eq + Hash + Serialize + DeserializeOwned]
        built!(T { bit_offset: u32, bits: u32, numeric: runtime::Numeric, channel: Option<char> });
        let _: bool = T::is_integer(any::<&T>());
        let _: u64 = T::raw(any::<&T>(), any::<&[u8]>());
        let _: () = T::set_raw(any::<&T>(), any::<&mut [u8]>(), any::<u64>());
        let _: runtime::Value = T::decode(any::<&T>(), any::<u64>());
        let _: u64 = T::encode(any::<&T>(), any::<runtime::Value>());
        let _: runtime::Value = T::get(any::<&T>(), any::<&[u8]>());
        let _: f64 = T::real(any::<&T>(), any::<&[u8]>());
        let _: () = T::set_real(any::<&T>(), any::<&mut [u8]>(), any::<f64>());
    }
    item! { runtime::Numeric: [Send + Sync + Copy + Debug + Eq + Hash + Serialize + DeserializeOwned]
        _ = [T::Uint, T::Sint, T::Unorm, T::Snorm, T::Float];
    }
    item! { runtime::Value: [Send + Sync + Copy + Debug + PartialEq + Display]
        _ = [T::Int(any::<i128>()), T::Float(any::<f64>())];
        let (T::Int(..) | T::Float(..)) = any();
        let _: f64 = T::as_f64(any::<T>());
    }
    item! { runtime::Error: [Send + Sync + Clone + Eq + Serialize + DeserializeOwned + Error]
        _ = [T::NoDriver(any::<String>()), T::NoSuchDevice { wanted: any::<String>(), available: any::<Vec<String>>() },
            T::Unsupported(any::<String>()), T::Limit { what: any::<String>(), needed: any::<u64>(), limit:
            any::<String>(), allowed: any::<u64>() }, T::Invalid(any::<String>()), T::DeviceLost,
            T::Timeout(any::<Duration>()), T::Driver(any::<String>())];
    }
    item! { runtime::Format: [Send + Sync + Copy + Eq + Hash + Serialize + DeserializeOwned + FromStr + Display + Debug]
        _ = T::R8G8B8A8_UNORM;
        _ = T::B8G8R8A8_UNORM;
        _ = T::R32G32_SFLOAT;
        _ = T::R32G32B32A32_SFLOAT;
        _ = T::R16G16B16A16_UNORM;
        _ = T::D32_SFLOAT;
        let _: runtime::Element = T::element(any::<T>());
        let _: f64 = T::linear(any::<T>(), any::<&runtime::Field>(), any::<&[u8]>());
        let _: bool = T::is_integer(any::<T>());
        let _: bool = T::has_depth(any::<T>());
        let _: bool = T::has_stencil(any::<T>());
        let _: bool = T::is_color(any::<T>());
    }
    item! { runtime::Job: [Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned]
        fields!(T { requirements: Vec<runtime::job::Requirement>, shaders: Vec<runtime::job::Shader>, buffers:
            Vec<runtime::job::Buffer>, images: Vec<runtime::job::Image>, samplers: Vec<runtime::job::Sampler>,
            pipelines: Vec<runtime::job::Pipeline>, commands: Vec<runtime::job::Command> });
        let _: Vec<&str> = T::passes(any::<&T>());
        let _: Vec<runtime::job::Resource> = T::written(any::<&T>());
        _ = T::resources(any::<&T>());
        let _: &[u8] = T::data(any::<&T>(), any::<runtime::job::Resource>());
        let _: &str = T::name(any::<&T>(), any::<runtime::job::Resource>());
        let _: Option<runtime::Element> = T::element(any::<&T>(), any::<runtime::job::Resource>());
    }
    item! { runtime::Frame: [Send + Sync + Clone + Debug + Default + Eq + Serialize + DeserializeOwned]
        fields!(T { time: Duration, passes: Vec<Duration>, wall: Duration });
    }
    item! { runtime::Prepared: [Send + Sync]
        let _: Duration = T::pipeline_time(any::<&T>());
        let _: Result<(), runtime::Error> = T::restore(any::<&mut T>());
        let _: Result<runtime::Frame, runtime::Error> = T::run(any::<&mut T>());
        let _: Result<Vec<u8>, runtime::Error> = T::read(any::<&T>(), any::<runtime::job::Resource>());
    }

    let _: Result<(), runtime::Error> =
        any::<runtime::Prepared>().run_checked(|_: usize, _: &runtime::Prepared| Ok(()));
    struct Nothing;
    impl runtime::amber::Host for Nothing {
        fn read(&mut self, _: &str, _: u64) -> Result<Vec<u8>, String> {
            any()
        }
        fn read_png(&mut self, _: &str) -> Result<([u32; 2], Vec<u8>), String> {
            any()
        }
        fn compile(
            &mut self,
            _: &runtime::amber::Source,
            _: &[String],
            _: &BTreeMap<String, String>,
        ) -> Result<Vec<u32>, String> {
            any()
        }
    }
    let _: u64 = runtime::amber::Host::memory_limit(&Nothing);
}
