package io.github.locksim.internal.redisson;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.utility.OpenedClassReader;

/**
 * Redirects a class's calls to {@link Hooks}. This works on bare bytecode because every class of
 * Redisson passes through it, and describing them all would add seconds to a test run.
 */
final class CallSites extends ClassVisitor {
    private record Hook(String descriptor, Scope scope) {}

    /** By the replaced method's class, name and parameters. */
    private static final Map<String, Hook> HOOKS = findHooks();

    private final String className;
    private final Consumer<String> onCall;
    private boolean hasChanged;

    private CallSites(ClassWriter writer, String className, Consumer<String> onCall) {
        super(OpenedClassReader.ASM_API, writer);
        this.className = className;
        this.onCall = onCall;
    }

    /** Tells {@code onCall} the name of each hook that the class now calls. Null if it is unchanged. */
    static byte[] rewrite(String className, byte[] original, Consumer<String> onCall) {
        ClassReader reader = OpenedClassReader.of(original);
        ClassWriter writer = new ClassWriter(reader, 0);
        CallSites visitor = new CallSites(writer, className, onCall);
        reader.accept(visitor, 0);
        return visitor.hasChanged ? writer.toByteArray() : null;
    }

    private static Map<String, Hook> findHooks() {
        Map<String, Hook> hooks = new HashMap<>();
        for (Method method : Hooks.class.getMethods()) {
            Replaces replaces = method.getAnnotation(Replaces.class);
            if (replaces != null) {
                Type[] all = Type.getArgumentTypes(method);
                int first = method.getParameterTypes()[0] == replaces.value() ? 1 : 0;
                String key = key(Type.getInternalName(replaces.value()), method.getName(),
                    Type.getMethodDescriptor(Type.VOID_TYPE, Arrays.copyOfRange(all, first, all.length - 1)));
                hooks.put(key, new Hook(Type.getMethodDescriptor(method), replaces.in()));
            }
        }
        return hooks;
    }

    private static String key(String owner, String name, String descriptor) {
        return owner + "." + name + descriptor.substring(0, descriptor.indexOf(')'));
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        boolean hasThis = (access & Opcodes.ACC_STATIC) == 0 && !name.equals("<init>");
        return new Redirection(super.visitMethod(access, name, descriptor, signature, thrown), hasThis);
    }

    private final class Redirection extends MethodVisitor {
        private final boolean hasThis;

        Redirection(MethodVisitor next, boolean hasThis) {
            super(OpenedClassReader.ASM_API, next);
            this.hasThis = hasThis;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (Scope.HANDLERS.covers(className)) {
                call(Notices.class, "working", "()V");
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
            Hook hook = opcode == Opcodes.INVOKESPECIAL ? null : HOOKS.get(key(owner, name, descriptor));
            if (hook == null || !hook.scope().covers(className)) {
                super.visitMethodInsn(opcode, owner, name, descriptor, onInterface);
                return;
            }
            if (hasThis) {
                super.visitVarInsn(Opcodes.ALOAD, 0);
            } else {
                super.visitInsn(Opcodes.ACONST_NULL);
            }
            call(Hooks.class, name, hook.descriptor());
        }

        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
            super.visitMaxs(maxStack + 1, maxLocals);
        }

        private void call(Class<?> owner, String name, String descriptor) {
            super.visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(owner), name, descriptor, false);
            hasChanged = true;
            onCall.accept(name);
        }
    }
}
