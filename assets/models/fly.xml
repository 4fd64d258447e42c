<mujoco model="fly">
  <!-- Generated from an anatomy table. Segments and masses from NeuroMechFly (FlyGym 2.1.1, Apache-2.0, NeLy-EPFL). Stiffness from Wang et al., eLife reviewed preprint 107390. Muscles from flyleg-envs' foreleg, after Özdil et al., arXiv:2509.06426, and assumed by homology in the middle and hind legs. -->
  <compiler angle="radian" fusestatic="false" inertiafromgeom="false" />
  <option timestep="0.0005" gravity="0 0 -9810" integrator="discrete">
    <flag contact="enable" island="disable" />
  </option>
  <statistic extent="5.008" />
  <visual>
    <global azimuth="-110" elevation="-10" />
    <headlight ambient="0.5 0.5 0.5" diffuse="0.55 0.55 0.55" specular="0.1 0.1 0.1" />
    <quality numslices="16" numstacks="10" />
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="1 1 1" rgb2="0.85 0.88 0.92" width="32" height="32" />
  </asset>
  <default>
    <joint armature="0" damping="0" stiffness="0" solreflimit="0.002 1" solimplimit="0.9999 0.9999" />
    <geom contype="0" conaffinity="0" />
    <site size="0.010016" group="3" />
    <tendon width="0.011382" rgba="0.75 0.2 0.2 1" />
  </default>
  <worldbody>
    <geom name="floor" type="plane" conaffinity="1" size="0 0 2.504" material="floor" friction="1" solref="0.002 1" solimp="0.9999 0.9999" />
    <body name="thorax" pos="0 0 1.353" quat="1 0 0 0">
      <inertial pos="-0.838 0 -0.081" mass="0.0009132" diaginertia="7.64e-05 0.0004802 0.0004816" quat="0.99896 0 -0.0456 0" />
      <freejoint name="thorax.free" />
      <geom name="head" contype="1" pos="0.26 0 -0.1" size="0.36" rgba="0.35 0.22 0.1 1" group="3" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
      <geom name="thorax" contype="1" pos="-0.5 0 -0.1" size="0.52" rgba="0.35 0.22 0.1 1" group="3" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
      <geom name="abdomen" contype="1" pos="-1.65 0 -0.14" size="0.42" rgba="0.35 0.22 0.1 1" group="3" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
      <body name="lf_coxa" pos="-0.161 0.172 -0.23" quat="1 0 0 0">
        <inertial pos="0.011 0.007 -0.23" mass="4.52e-06" diaginertia="4.69e-08 4.53e-08 1.13e-08" />
        <joint name="lf_coxa_yaw" axis="1 0 0" range="-0.85 0.55" limited="true" springref="-0.25" armature="0" damping="0.04" stiffness="0.86" />
        <joint name="lf_coxa_pitch" axis="0 1 0" range="-0.7 1" limited="true" springref="0.4" armature="0" damping="0.04" stiffness="0.11" />
        <joint name="lf_coxa_roll" axis="0 0 1" range="-0.55 2.15" limited="true" springref="0.7" armature="0" damping="0.04" stiffness="0.86" />
        <body name="lf_femur" pos="0 0 -0.365" quat="1 0 0 0">
          <inertial pos="-0.011 0.021 -0.396" mass="6.29e-06" diaginertia="2.15e-07 2.16e-07 1.19e-08" />
          <joint name="lf_trochanter_pitch" axis="0 1 0" range="-3.1 -1.1" limited="true" springref="-2.25" armature="0" damping="0.04" stiffness="0.86" />
          <joint name="lf_femur_roll" axis="0 0 1" range="-0.4 2.45" limited="true" springref="0.3" armature="0" damping="0.04" stiffness="0.86" />
          <site name="landmark_lf_femur" />
          <body name="lf_tibia" pos="0 0 -0.705" quat="1 0 0 0">
            <inertial pos="0.024 0.01 -0.317" mass="2.07e-06" diaginertia="4.34e-08 4.34e-08 1.83e-09" />
            <joint name="lf_tibia_pitch" axis="0 1 0" range="0.2 2.75" limited="true" springref="1.55" armature="0" damping="0.04" stiffness="0.97" />
            <site name="landmark_lf_tibia" />
            <body name="lf_tarsus" pos="0 0 -0.518" quat="1 0 0 0">
              <inertial pos="0.009 -0.005 -0.309" mass="1e-06" diaginertia="3.59e-08 3.59e-08 3e-10" />
              <joint name="lf_tarsus_pitch" axis="0 1 0" range="-2.2 0.4" limited="true" springref="-0.6" armature="0" damping="0.04" stiffness="0.86" />
              <site name="landmark_lf_tarsus" />
              <body name="lf_claw" pos="0 0 -0.66" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <geom name="lf_claw" contype="1" pos="0 0 0" size="0.03" rgba="0.35 0.22 0.1 1" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
                <site name="landmark_lf_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.02 0 0 -0.25" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.25 0 0 -0.45" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.45 0 0 -0.65" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.51" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.23 -0.014 0 -0.5" size="0.014" rgba="0.75 0.2 0.2 1" name="lf_tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.28 0.014 0 -0.5" size="0.013" rgba="0.75 0.2 0.2 1" name="lf_tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.03 0 0 -0.28" size="0.016" rgba="0.75 0.2 0.2 1" name="lf_long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.06 0 0 -0.77" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.15 -0.006 0 -0.66" size="0.024" rgba="0.75 0.2 0.2 1" name="lf_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.15 0.026 0 -0.68" size="0.021" rgba="0.75 0.2 0.2 1" name="lf_tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.48 -0.018 0 -0.69" size="0.014" rgba="0.75 0.2 0.2 1" name="lf_accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 -0.015 -0.02 0 0.015 -0.17" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.07 0 0 -0.43" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 -0.064 -0.124 0.025 -0.005 -0.358" size="0.02" rgba="0.75 0.2 0.2 1" name="lf_trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 0.046 -0.115 -0.033 -0.004 -0.363" size="0.02" rgba="0.75 0.2 0.2 1" name="lf_sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 -0.075 -0.148 -0.034 -0.031 -0.369" size="0.02" rgba="0.75 0.2 0.2 1" name="lf_sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 0.043 -0.172 0.017 -0.012 -0.345" size="0.02" rgba="0.75 0.2 0.2 1" name="lf_accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 0.036 -0.282 -0.013 0.014 -0.37" size="0.02" rgba="0.75 0.2 0.2 1" name="lf_trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 0.01 -0.046 0.033 -0.004 -0.343" size="0.02" rgba="0.75 0.2 0.2 1" name="lf_trochanter_flexor_a.muscle" group="1" />
      </body>
      <body name="lm_coxa" pos="-0.557 0.125 -0.482" quat="1 0 0 0">
        <inertial pos="-0.005 0.013 -0.096" mass="2.6e-06" diaginertia="1.27e-08 1.19e-08 8.31e-09" />
        <joint name="lm_coxa_yaw" axis="1 0 0" range="-0.6 0.7" limited="true" springref="-0.06" armature="0" damping="0.05" stiffness="0.86" />
        <joint name="lm_coxa_pitch" axis="0 1 0" range="-0.6 0.65" limited="true" springref="-0.11" armature="0" damping="0.05" stiffness="0.63" />
        <joint name="lm_coxa_roll" axis="0 0 1" range="0.9 2.7" limited="true" springref="1.88" armature="0" damping="0.05" stiffness="0.57" />
        <body name="lm_femur" pos="0 0 -0.181" quat="1 0 0 0">
          <inertial pos="0.019 0.011 -0.422" mass="6.48e-06" diaginertia="3.23e-07 3.23e-07 1.07e-08" />
          <joint name="lm_trochanter_pitch" axis="0 1 0" range="-2.9 -1.1" limited="true" springref="-2.07" armature="0" damping="0.05" stiffness="0.49" />
          <joint name="lm_femur_roll" axis="0 0 1" range="-0.45 1.3" limited="true" springref="0.26" armature="0" damping="0.05" stiffness="0.57" />
          <site name="landmark_lm_femur" />
          <body name="lm_tibia" pos="0 0 -0.784" quat="1 0 0 0">
            <inertial pos="0.018 0.012 -0.391" mass="2.86e-06" diaginertia="1.06e-07 1.06e-07 2.63e-09" />
            <joint name="lm_tibia_pitch" axis="0 1 0" range="0.4 2.75" limited="true" springref="1.78" armature="0" damping="0.05" stiffness="1.43" />
            <site name="landmark_lm_tibia" />
            <body name="lm_tarsus" pos="0 0 -0.667" quat="1 0 0 0">
              <inertial pos="-0.009 0.009 -0.338" mass="1.06e-06" diaginertia="4.01e-08 4.02e-08 3.29e-10" />
              <joint name="lm_tarsus_pitch" axis="0 1 0" range="-1.8 0.4" limited="true" springref="-0.54" armature="0" damping="0.05" stiffness="0.86" />
              <site name="landmark_lm_tarsus" />
              <body name="lm_claw" pos="0 0 -0.7" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <geom name="lm_claw" contype="1" pos="0 0 0" size="0.03" rgba="0.35 0.22 0.1 1" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
                <site name="landmark_lm_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.021212 0 0 -0.265152" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.265152 0 0 -0.477273" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.477273 0 0 -0.689394" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.656699" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.296158 -0.014 0 -0.643822" size="0.014" rgba="0.75 0.2 0.2 1" name="lm_tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.360541 0.014 0 -0.643822" size="0.013" rgba="0.75 0.2 0.2 1" name="lm_tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.038629 0 0 -0.360541" size="0.016" rgba="0.75 0.2 0.2 1" name="lm_long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.066723 0 0 -0.856284" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.166809 -0.006 0 -0.733957" size="0.024" rgba="0.75 0.2 0.2 1" name="lm_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.166809 0.026 0 -0.756199" size="0.021" rgba="0.75 0.2 0.2 1" name="lm_tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.533787 -0.018 0 -0.767319" size="0.014" rgba="0.75 0.2 0.2 1" name="lm_accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 -0.015 -0.022241 0 0.015 -0.18905" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.034712 0 0 -0.213233" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 -0.064 -0.06149 0.025 -0.005 -0.177529" size="0.02" rgba="0.75 0.2 0.2 1" name="lm_trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 0.046 -0.057027 -0.033 -0.004 -0.180008" size="0.02" rgba="0.75 0.2 0.2 1" name="lm_sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 -0.075 -0.073392 -0.034 -0.031 -0.182984" size="0.02" rgba="0.75 0.2 0.2 1" name="lm_sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 0.043 -0.085293 0.017 -0.012 -0.171082" size="0.02" rgba="0.75 0.2 0.2 1" name="lm_accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 0.036 -0.139841 -0.013 0.014 -0.183479" size="0.02" rgba="0.75 0.2 0.2 1" name="lm_trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 0.01 -0.022811 0.033 -0.004 -0.17009" size="0.02" rgba="0.75 0.2 0.2 1" name="lm_trochanter_flexor_a.muscle" group="1" />
      </body>
      <body name="lh_coxa" pos="-0.784 0.087 -0.497" quat="1 0 0 0">
        <inertial pos="-0.014 0.029 -0.108" mass="2.56e-06" diaginertia="1.06e-08 1.14e-08 6.98e-09" />
        <joint name="lh_coxa_yaw" axis="1 0 0" range="-0.55 0.75" limited="true" springref="0.16" armature="0" damping="0.06" stiffness="0.86" />
        <joint name="lh_coxa_pitch" axis="0 1 0" range="-0.35 0.95" limited="true" springref="-0.03" armature="0" damping="0.06" stiffness="3.2" />
        <joint name="lh_coxa_roll" axis="0 0 1" range="1.3 3.1" limited="true" springref="2.36" armature="0" damping="0.06" stiffness="2.7" />
        <body name="lh_femur" pos="0 0 -0.199" quat="1 0 0 0">
          <inertial pos="0.023 -0.01 -0.447" mass="8.75e-06" diaginertia="4.11e-07 4.11e-07 2.13e-08" />
          <joint name="lh_trochanter_pitch" axis="0 1 0" range="-2.75 -0.8" limited="true" springref="-1.86" armature="0" damping="0.06" stiffness="1.55" />
          <joint name="lh_femur_roll" axis="0 0 1" range="-1 0.7" limited="true" springref="0.01" armature="0" damping="0.06" stiffness="2.7" />
          <site name="landmark_lh_femur" />
          <body name="lh_tibia" pos="0 0 -0.836" quat="1 0 0 0">
            <inertial pos="0.013 -0.007 -0.425" mass="3.37e-06" diaginertia="1.08e-07 1.08e-07 3.88e-09" />
            <joint name="lh_tibia_pitch" axis="0 1 0" range="0.15 2.85" limited="true" springref="1.82" armature="0" damping="0.06" stiffness="0.97" />
            <site name="landmark_lh_tibia" />
            <body name="lh_tarsus" pos="0 0 -0.684" quat="1 0 0 0">
              <inertial pos="-0.013 0.012 -0.33" mass="1.74e-06" diaginertia="8.46e-08 8.45e-08 7.94e-10" />
              <joint name="lh_tarsus_pitch" axis="0 1 0" range="-1.8 0.55" limited="true" springref="-0.5" armature="0" damping="0.06" stiffness="0.86" />
              <site name="landmark_lh_tarsus" />
              <body name="lh_claw" pos="0 0 -0.785" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <geom name="lh_claw" contype="1" pos="0 0 0" size="0.03" rgba="0.35 0.22 0.1 1" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
                <site name="landmark_lh_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.023788 0 0 -0.297348" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.297348 0 0 -0.535227" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.535227 0 0 -0.773106" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.673436" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.303707 -0.014 0 -0.660232" size="0.014" rgba="0.75 0.2 0.2 1" name="lh_tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.36973 0.014 0 -0.660232" size="0.013" rgba="0.75 0.2 0.2 1" name="lh_tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.039614 0 0 -0.36973" size="0.016" rgba="0.75 0.2 0.2 1" name="lh_long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.071149 0 0 -0.913078" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.177872 -0.006 0 -0.782638" size="0.024" rgba="0.75 0.2 0.2 1" name="lh_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.177872 0.026 0 -0.806355" size="0.021" rgba="0.75 0.2 0.2 1" name="lh_tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.569191 -0.018 0 -0.818213" size="0.014" rgba="0.75 0.2 0.2 1" name="lh_accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 -0.015 -0.023716 0 0.015 -0.201589" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.038164 0 0 -0.234438" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 -0.064 -0.067605 0.025 -0.005 -0.195184" size="0.02" rgba="0.75 0.2 0.2 1" name="lh_trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 0.046 -0.062699 -0.033 -0.004 -0.19791" size="0.02" rgba="0.75 0.2 0.2 1" name="lh_sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 -0.075 -0.08069 -0.034 -0.031 -0.201181" size="0.02" rgba="0.75 0.2 0.2 1" name="lh_sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 0.043 -0.093775 0.017 -0.012 -0.188096" size="0.02" rgba="0.75 0.2 0.2 1" name="lh_accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 0.036 -0.153748 -0.013 0.014 -0.201726" size="0.02" rgba="0.75 0.2 0.2 1" name="lh_trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 0.01 -0.025079 0.033 -0.004 -0.187005" size="0.02" rgba="0.75 0.2 0.2 1" name="lh_trochanter_flexor_a.muscle" group="1" />
      </body>
      <body name="rf_coxa" pos="-0.161 -0.172 -0.23" quat="1 0 0 0">
        <inertial pos="0.011 -0.007 -0.23" mass="4.52e-06" diaginertia="4.69e-08 4.53e-08 1.13e-08" />
        <joint name="rf_coxa_yaw" axis="-1 0 0" range="-0.85 0.55" limited="true" springref="-0.25" armature="0" damping="0.04" stiffness="0.86" />
        <joint name="rf_coxa_pitch" axis="0 1 0" range="-0.7 1" limited="true" springref="0.4" armature="0" damping="0.04" stiffness="0.11" />
        <joint name="rf_coxa_roll" axis="0 0 -1" range="-0.55 2.15" limited="true" springref="0.7" armature="0" damping="0.04" stiffness="0.86" />
        <body name="rf_femur" pos="0 0 -0.365" quat="1 0 0 0">
          <inertial pos="-0.011 -0.021 -0.396" mass="6.29e-06" diaginertia="2.15e-07 2.16e-07 1.19e-08" />
          <joint name="rf_trochanter_pitch" axis="0 1 0" range="-3.1 -1.1" limited="true" springref="-2.25" armature="0" damping="0.04" stiffness="0.86" />
          <joint name="rf_femur_roll" axis="0 0 -1" range="-0.4 2.45" limited="true" springref="0.3" armature="0" damping="0.04" stiffness="0.86" />
          <site name="landmark_rf_femur" />
          <body name="rf_tibia" pos="0 0 -0.705" quat="1 0 0 0">
            <inertial pos="0.024 -0.01 -0.317" mass="2.07e-06" diaginertia="4.34e-08 4.34e-08 1.83e-09" />
            <joint name="rf_tibia_pitch" axis="0 1 0" range="0.2 2.75" limited="true" springref="1.55" armature="0" damping="0.04" stiffness="0.97" />
            <site name="landmark_rf_tibia" />
            <body name="rf_tarsus" pos="0 0 -0.518" quat="1 0 0 0">
              <inertial pos="0.009 0.005 -0.309" mass="1e-06" diaginertia="3.59e-08 3.59e-08 3e-10" />
              <joint name="rf_tarsus_pitch" axis="0 1 0" range="-2.2 0.4" limited="true" springref="-0.6" armature="0" damping="0.04" stiffness="0.86" />
              <site name="landmark_rf_tarsus" />
              <body name="rf_claw" pos="0 0 -0.66" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <geom name="rf_claw" contype="1" pos="0 0 0" size="0.03" rgba="0.35 0.22 0.1 1" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
                <site name="landmark_rf_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.02 0 0 -0.25" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.25 0 0 -0.45" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.45 0 0 -0.65" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.51" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.23 -0.014 0 -0.5" size="0.014" rgba="0.75 0.2 0.2 1" name="rf_tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.28 0.014 0 -0.5" size="0.013" rgba="0.75 0.2 0.2 1" name="rf_tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.03 0 0 -0.28" size="0.016" rgba="0.75 0.2 0.2 1" name="rf_long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.06 0 0 -0.77" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.15 -0.006 0 -0.66" size="0.024" rgba="0.75 0.2 0.2 1" name="rf_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.15 0.026 0 -0.68" size="0.021" rgba="0.75 0.2 0.2 1" name="rf_tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.48 -0.018 0 -0.69" size="0.014" rgba="0.75 0.2 0.2 1" name="rf_accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 0.015 -0.02 0 -0.015 -0.17" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.07 0 0 -0.43" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 0.064 -0.124 0.025 0.005 -0.358" size="0.02" rgba="0.75 0.2 0.2 1" name="rf_trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 -0.046 -0.115 -0.033 0.004 -0.363" size="0.02" rgba="0.75 0.2 0.2 1" name="rf_sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 0.075 -0.148 -0.034 0.031 -0.369" size="0.02" rgba="0.75 0.2 0.2 1" name="rf_sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 -0.043 -0.172 0.017 0.012 -0.345" size="0.02" rgba="0.75 0.2 0.2 1" name="rf_accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 -0.036 -0.282 -0.013 -0.014 -0.37" size="0.02" rgba="0.75 0.2 0.2 1" name="rf_trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 -0.01 -0.046 0.033 0.004 -0.343" size="0.02" rgba="0.75 0.2 0.2 1" name="rf_trochanter_flexor_a.muscle" group="1" />
      </body>
      <body name="rm_coxa" pos="-0.557 -0.125 -0.482" quat="1 0 0 0">
        <inertial pos="-0.005 -0.013 -0.096" mass="2.6e-06" diaginertia="1.27e-08 1.19e-08 8.31e-09" />
        <joint name="rm_coxa_yaw" axis="-1 0 0" range="-0.6 0.7" limited="true" springref="-0.06" armature="0" damping="0.05" stiffness="0.86" />
        <joint name="rm_coxa_pitch" axis="0 1 0" range="-0.6 0.65" limited="true" springref="-0.11" armature="0" damping="0.05" stiffness="0.63" />
        <joint name="rm_coxa_roll" axis="0 0 -1" range="0.9 2.7" limited="true" springref="1.88" armature="0" damping="0.05" stiffness="0.57" />
        <body name="rm_femur" pos="0 0 -0.181" quat="1 0 0 0">
          <inertial pos="0.019 -0.011 -0.422" mass="6.48e-06" diaginertia="3.23e-07 3.23e-07 1.07e-08" />
          <joint name="rm_trochanter_pitch" axis="0 1 0" range="-2.9 -1.1" limited="true" springref="-2.07" armature="0" damping="0.05" stiffness="0.49" />
          <joint name="rm_femur_roll" axis="0 0 -1" range="-0.45 1.3" limited="true" springref="0.26" armature="0" damping="0.05" stiffness="0.57" />
          <site name="landmark_rm_femur" />
          <body name="rm_tibia" pos="0 0 -0.784" quat="1 0 0 0">
            <inertial pos="0.018 -0.012 -0.391" mass="2.86e-06" diaginertia="1.06e-07 1.06e-07 2.63e-09" />
            <joint name="rm_tibia_pitch" axis="0 1 0" range="0.4 2.75" limited="true" springref="1.78" armature="0" damping="0.05" stiffness="1.43" />
            <site name="landmark_rm_tibia" />
            <body name="rm_tarsus" pos="0 0 -0.667" quat="1 0 0 0">
              <inertial pos="-0.009 -0.009 -0.338" mass="1.06e-06" diaginertia="4.01e-08 4.02e-08 3.29e-10" />
              <joint name="rm_tarsus_pitch" axis="0 1 0" range="-1.8 0.4" limited="true" springref="-0.54" armature="0" damping="0.05" stiffness="0.86" />
              <site name="landmark_rm_tarsus" />
              <body name="rm_claw" pos="0 0 -0.7" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <geom name="rm_claw" contype="1" pos="0 0 0" size="0.03" rgba="0.35 0.22 0.1 1" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
                <site name="landmark_rm_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.021212 0 0 -0.265152" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.265152 0 0 -0.477273" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.477273 0 0 -0.689394" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.656699" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.296158 -0.014 0 -0.643822" size="0.014" rgba="0.75 0.2 0.2 1" name="rm_tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.360541 0.014 0 -0.643822" size="0.013" rgba="0.75 0.2 0.2 1" name="rm_tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.038629 0 0 -0.360541" size="0.016" rgba="0.75 0.2 0.2 1" name="rm_long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.066723 0 0 -0.856284" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.166809 -0.006 0 -0.733957" size="0.024" rgba="0.75 0.2 0.2 1" name="rm_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.166809 0.026 0 -0.756199" size="0.021" rgba="0.75 0.2 0.2 1" name="rm_tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.533787 -0.018 0 -0.767319" size="0.014" rgba="0.75 0.2 0.2 1" name="rm_accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 0.015 -0.022241 0 -0.015 -0.18905" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.034712 0 0 -0.213233" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 0.064 -0.06149 0.025 0.005 -0.177529" size="0.02" rgba="0.75 0.2 0.2 1" name="rm_trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 -0.046 -0.057027 -0.033 0.004 -0.180008" size="0.02" rgba="0.75 0.2 0.2 1" name="rm_sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 0.075 -0.073392 -0.034 0.031 -0.182984" size="0.02" rgba="0.75 0.2 0.2 1" name="rm_sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 -0.043 -0.085293 0.017 0.012 -0.171082" size="0.02" rgba="0.75 0.2 0.2 1" name="rm_accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 -0.036 -0.139841 -0.013 -0.014 -0.183479" size="0.02" rgba="0.75 0.2 0.2 1" name="rm_trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 -0.01 -0.022811 0.033 0.004 -0.17009" size="0.02" rgba="0.75 0.2 0.2 1" name="rm_trochanter_flexor_a.muscle" group="1" />
      </body>
      <body name="rh_coxa" pos="-0.784 -0.087 -0.497" quat="1 0 0 0">
        <inertial pos="-0.014 -0.029 -0.108" mass="2.56e-06" diaginertia="1.06e-08 1.14e-08 6.98e-09" />
        <joint name="rh_coxa_yaw" axis="-1 0 0" range="-0.55 0.75" limited="true" springref="0.16" armature="0" damping="0.06" stiffness="0.86" />
        <joint name="rh_coxa_pitch" axis="0 1 0" range="-0.35 0.95" limited="true" springref="-0.03" armature="0" damping="0.06" stiffness="3.2" />
        <joint name="rh_coxa_roll" axis="0 0 -1" range="1.3 3.1" limited="true" springref="2.36" armature="0" damping="0.06" stiffness="2.7" />
        <body name="rh_femur" pos="0 0 -0.199" quat="1 0 0 0">
          <inertial pos="0.023 0.01 -0.447" mass="8.75e-06" diaginertia="4.11e-07 4.11e-07 2.13e-08" />
          <joint name="rh_trochanter_pitch" axis="0 1 0" range="-2.75 -0.8" limited="true" springref="-1.86" armature="0" damping="0.06" stiffness="1.55" />
          <joint name="rh_femur_roll" axis="0 0 -1" range="-1 0.7" limited="true" springref="0.01" armature="0" damping="0.06" stiffness="2.7" />
          <site name="landmark_rh_femur" />
          <body name="rh_tibia" pos="0 0 -0.836" quat="1 0 0 0">
            <inertial pos="0.013 0.007 -0.425" mass="3.37e-06" diaginertia="1.08e-07 1.08e-07 3.88e-09" />
            <joint name="rh_tibia_pitch" axis="0 1 0" range="0.15 2.85" limited="true" springref="1.82" armature="0" damping="0.06" stiffness="0.97" />
            <site name="landmark_rh_tibia" />
            <body name="rh_tarsus" pos="0 0 -0.684" quat="1 0 0 0">
              <inertial pos="-0.013 -0.012 -0.33" mass="1.74e-06" diaginertia="8.46e-08 8.45e-08 7.94e-10" />
              <joint name="rh_tarsus_pitch" axis="0 1 0" range="-1.8 0.55" limited="true" springref="-0.5" armature="0" damping="0.06" stiffness="0.86" />
              <site name="landmark_rh_tarsus" />
              <body name="rh_claw" pos="0 0 -0.785" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <geom name="rh_claw" contype="1" pos="0 0 0" size="0.03" rgba="0.35 0.22 0.1 1" friction="0" solref="0.002 1" solimp="0.9999 0.9999" />
                <site name="landmark_rh_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.023788 0 0 -0.297348" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.297348 0 0 -0.535227" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.535227 0 0 -0.773106" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.673436" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.303707 -0.014 0 -0.660232" size="0.014" rgba="0.75 0.2 0.2 1" name="rh_tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.36973 0.014 0 -0.660232" size="0.013" rgba="0.75 0.2 0.2 1" name="rh_tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.039614 0 0 -0.36973" size="0.016" rgba="0.75 0.2 0.2 1" name="rh_long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.071149 0 0 -0.913078" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.177872 -0.006 0 -0.782638" size="0.024" rgba="0.75 0.2 0.2 1" name="rh_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.177872 0.026 0 -0.806355" size="0.021" rgba="0.75 0.2 0.2 1" name="rh_tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.569191 -0.018 0 -0.818213" size="0.014" rgba="0.75 0.2 0.2 1" name="rh_accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 0.015 -0.023716 0 -0.015 -0.201589" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.038164 0 0 -0.234438" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 0.064 -0.067605 0.025 0.005 -0.195184" size="0.02" rgba="0.75 0.2 0.2 1" name="rh_trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 -0.046 -0.062699 -0.033 0.004 -0.19791" size="0.02" rgba="0.75 0.2 0.2 1" name="rh_sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 0.075 -0.08069 -0.034 0.031 -0.201181" size="0.02" rgba="0.75 0.2 0.2 1" name="rh_sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 -0.043 -0.093775 0.017 0.012 -0.188096" size="0.02" rgba="0.75 0.2 0.2 1" name="rh_accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 -0.036 -0.153748 -0.013 -0.014 -0.201726" size="0.02" rgba="0.75 0.2 0.2 1" name="rh_trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 -0.01 -0.025079 0.033 0.004 -0.187005" size="0.02" rgba="0.75 0.2 0.2 1" name="rh_trochanter_flexor_a.muscle" group="1" />
      </body>
      <site name="origin" pos="-0.161 0.172 -0.23" />
      <camera name="leg" pos="1.7762 5.5551 1.7385" xyaxes="-0.87 0.4 0 -0.15 -0.33 1" mode="track" fovy="42" />
      <light type="directional" mode="track" pos="0 0 5.008" dir="0 0 -1" diffuse="0.33 0.33 0.33" specular="0 0 0" />
      <geom type="ellipsoid" pos="-0.47 0 -0.03" euler="0 0 0" size="0.56 0.42 0.46" rgba="0.78 0.55 0.24 0.35" />
      <geom type="ellipsoid" pos="-0.47 0 0.15" euler="0 0 0" size="0.52 0.39 0.33" rgba="0.68 0.47 0.2 1" />
      <geom type="ellipsoid" pos="-0.93 0 0.24" euler="0 0 0" size="0.2 0.17 0.1" rgba="0.68 0.47 0.2 1" />
      <geom type="ellipsoid" pos="0.28 0 0.02" euler="0 0 0" size="0.21 0.33 0.29" rgba="0.8 0.6 0.3 1" />
      <geom type="ellipsoid" pos="0.29 0.24 0.04" euler="0 0 0" size="0.17 0.15 0.23" rgba="0.7 0.1 0.06 1" />
      <geom type="ellipsoid" pos="0.29 -0.24 0.04" euler="0 0 0" size="0.17 0.15 0.23" rgba="0.7 0.1 0.06 1" />
      <geom type="ellipsoid" fromto="0.46 0.06 0.14 0.55 0.08 -0.06" size="0.045" rgba="0.6 0.4 0.18 1" />
      <geom type="ellipsoid" fromto="0.46 -0.06 0.14 0.55 -0.08 -0.06" size="0.045" rgba="0.6 0.4 0.18 1" />
      <geom type="capsule" fromto="0.53 0.09 0.04 0.68 0.25 0.15" size="0.006" rgba="0.2 0.13 0.08 1" />
      <geom type="capsule" fromto="0.53 -0.09 0.04 0.68 -0.25 0.15" size="0.006" rgba="0.2 0.13 0.08 1" />
      <geom type="capsule" fromto="0.32 0 -0.2 0.37 0 -0.33" size="0.07" rgba="0.85 0.7 0.45 1" />
      <geom type="ellipsoid" fromto="-0.85 0 -0.08 -2.25 0 -0.29" size="0.4" rgba="0.88 0.7 0.38 1" />
      <geom type="ellipsoid" fromto="-1.112 0 -0.119 -1.428 0 -0.167" size="0.378" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" fromto="-1.326 0 -0.151 -1.662 0 -0.202" size="0.408" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" fromto="-1.55 0 -0.185 -1.886 0 -0.235" size="0.398" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" fromto="-1.731 0 -0.212 -2.265 0 -0.292" size="0.32" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" pos="-1.65 0.3 0.33" euler="-0.3 0 -0.08" size="1.05 0.36 0.008" rgba="0.75 0.82 0.9 0.45" />
      <geom type="ellipsoid" pos="-1.65 -0.3 0.33" euler="0.3 0 0.08" size="1.05 0.36 0.008" rgba="0.75 0.82 0.9 0.45" />
      <geom type="capsule" fromto="-0.6 0.33 0.3 -1.2 0.56 0.255" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.2 0.56 0.255 -1.9 0.65 0.23" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.9 0.65 0.23 -2.45 0.57 0.265" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-0.6 -0.33 0.3 -1.2 -0.56 0.255" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.2 -0.56 0.255 -1.9 -0.65 0.23" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.9 -0.65 0.23 -2.45 -0.57 0.265" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="ellipsoid" fromto="-0.85 0.3 0.02 -1.02 0.46 0.06" size="0.04" rgba="0.92 0.82 0.6 1" />
      <geom type="ellipsoid" fromto="-0.85 -0.3 0.02 -1.02 -0.46 0.06" size="0.04" rgba="0.92 0.82 0.6 1" />
      <geom type="ellipsoid" fromto="-0.145 0.23 -0.076 -0.11 0.135 -0.208" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.054 0.146 0.095 -0.144 0.162 -0.238" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.173 0.333 -0.013 -0.189 0.224 -0.209" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.102 0.067 -0.189 -0.139 0.155 -0.258" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.145 -0.031 -0.261 -0.184 0.145 -0.311" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.223 0.128 -0.212 -0.22 0.216 -0.268" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.255 -0.022 -0.283 -0.176 0.133 -0.35" size="0.022" rgba="0.75 0.2 0.2 1" name="lf_sternal_adductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.541 0.183 -0.328 -0.506 0.088 -0.46" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.45 0.099 -0.157 -0.54 0.115 -0.49" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.569 0.286 -0.265 -0.585 0.177 -0.461" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.498 0.02 -0.441 -0.535 0.108 -0.51" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.541 -0.078 -0.513 -0.58 0.098 -0.563" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.619 0.081 -0.464 -0.616 0.169 -0.52" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.651 -0.069 -0.535 -0.572 0.086 -0.602" size="0.022" rgba="0.75 0.2 0.2 1" name="lm_sternal_adductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.768 0.145 -0.343 -0.733 0.05 -0.475" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.677 0.061 -0.172 -0.767 0.077 -0.505" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.796 0.248 -0.28 -0.812 0.139 -0.476" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.725 -0.018 -0.456 -0.762 0.07 -0.525" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.768 -0.116 -0.528 -0.807 0.06 -0.578" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.846 0.043 -0.479 -0.843 0.131 -0.535" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.878 -0.107 -0.55 -0.799 0.048 -0.617" size="0.022" rgba="0.75 0.2 0.2 1" name="lh_sternal_adductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.145 -0.23 -0.076 -0.11 -0.135 -0.208" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.054 -0.146 0.095 -0.144 -0.162 -0.238" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.173 -0.333 -0.013 -0.189 -0.224 -0.209" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.102 -0.067 -0.189 -0.139 -0.155 -0.258" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.145 0.031 -0.261 -0.184 -0.145 -0.311" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.223 -0.128 -0.212 -0.22 -0.216 -0.268" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.255 0.022 -0.283 -0.176 -0.133 -0.35" size="0.022" rgba="0.75 0.2 0.2 1" name="rf_sternal_adductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.541 -0.183 -0.328 -0.506 -0.088 -0.46" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.45 -0.099 -0.157 -0.54 -0.115 -0.49" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.569 -0.286 -0.265 -0.585 -0.177 -0.461" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.498 -0.02 -0.441 -0.535 -0.108 -0.51" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.541 0.078 -0.513 -0.58 -0.098 -0.563" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.619 -0.081 -0.464 -0.616 -0.169 -0.52" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.651 0.069 -0.535 -0.572 -0.086 -0.602" size="0.022" rgba="0.75 0.2 0.2 1" name="rm_sternal_adductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.768 -0.145 -0.343 -0.733 -0.05 -0.475" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.677 -0.061 -0.172 -0.767 -0.077 -0.505" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.796 -0.248 -0.28 -0.812 -0.139 -0.476" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.725 0.018 -0.456 -0.762 -0.07 -0.525" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.768 0.116 -0.528 -0.807 -0.06 -0.578" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.846 -0.043 -0.479 -0.843 -0.131 -0.535" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.878 0.107 -0.55 -0.799 -0.048 -0.617" size="0.022" rgba="0.75 0.2 0.2 1" name="rh_sternal_adductor.muscle" group="1" />
    </body>
  </worldbody>
  <visual>
    <quality shadowsize="1024" />
  </visual>
  <asset>
    <texture name="floor" type="2d" builtin="checker" rgb1="0.97 0.97 0.97" rgb2="0.88 0.9 0.92" width="128" height="128" />
    <material name="floor" texture="floor" texuniform="true" />
  </asset>
  <tendon>
    <fixed name="lf_tergopleural_promotor_a">
      <joint joint="lf_coxa_yaw" coef="0.0306" />
      <joint joint="lf_coxa_pitch" coef="0.0272" />
      <joint joint="lf_coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="lf_tergopleural_promotor_b">
      <joint joint="lf_coxa_yaw" coef="0.0095" />
      <joint joint="lf_coxa_pitch" coef="0.0158" />
      <joint joint="lf_coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="lf_pleural_remotor_and_abductor">
      <joint joint="lf_coxa_yaw" coef="-0.054" />
      <joint joint="lf_coxa_pitch" coef="-0.0252" />
      <joint joint="lf_coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="lf_pleural_promotor">
      <joint joint="lf_coxa_yaw" coef="0.0271" />
      <joint joint="lf_coxa_pitch" coef="0.016" />
      <joint joint="lf_coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="lf_sternal_anterior_rotator">
      <joint joint="lf_coxa_yaw" coef="0.0666" />
      <joint joint="lf_coxa_pitch" coef="0.0202" />
      <joint joint="lf_coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="lf_sternal_posterior_rotator">
      <joint joint="lf_coxa_yaw" coef="0.0195" />
      <joint joint="lf_coxa_pitch" coef="-0.0326" />
      <joint joint="lf_coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="lf_sternal_adductor">
      <joint joint="lf_coxa_yaw" coef="0.0831" />
      <joint joint="lf_coxa_pitch" coef="-0.0612" />
      <joint joint="lf_coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="lf_trochanter_flexor_b">
      <joint joint="lf_trochanter_pitch" coef="0.0247" />
      <joint joint="lf_femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="lf_sterno_tergo_trochanter_extensor_a">
      <joint joint="lf_trochanter_pitch" coef="-0.03" />
      <joint joint="lf_femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="lf_sterno_tergo_trochanter_extensor_b">
      <joint joint="lf_trochanter_pitch" coef="-0.0369" />
      <joint joint="lf_femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="lf_accessory_trochanter_flexor">
      <joint joint="lf_trochanter_pitch" coef="0.0164" />
      <joint joint="lf_femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="lf_trochanter_extensor">
      <joint joint="lf_trochanter_pitch" coef="-0.0065" />
      <joint joint="lf_femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="lf_trochanter_flexor_a">
      <joint joint="lf_trochanter_pitch" coef="0.0334" />
      <joint joint="lf_femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="lf_tibia_flexor">
      <joint joint="lf_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="lf_tibia_extensor">
      <joint joint="lf_tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="lf_accessory_tibia_flexor">
      <joint joint="lf_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="lf_femur_reductor">
      <joint joint="lf_femur_roll" coef="0.02" />
    </fixed>
    <fixed name="lf_tarsus_depressor">
      <joint joint="lf_tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="lf_tarsus_levator">
      <joint joint="lf_tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="lf_long_tendon">
      <joint joint="lf_tarsus_pitch" coef="-0.01" />
    </fixed>
    <fixed name="lm_tergopleural_promotor_a">
      <joint joint="lm_coxa_yaw" coef="0.0306" />
      <joint joint="lm_coxa_pitch" coef="0.0272" />
      <joint joint="lm_coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="lm_tergopleural_promotor_b">
      <joint joint="lm_coxa_yaw" coef="0.0095" />
      <joint joint="lm_coxa_pitch" coef="0.0158" />
      <joint joint="lm_coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="lm_pleural_remotor_and_abductor">
      <joint joint="lm_coxa_yaw" coef="-0.054" />
      <joint joint="lm_coxa_pitch" coef="-0.0252" />
      <joint joint="lm_coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="lm_pleural_promotor">
      <joint joint="lm_coxa_yaw" coef="0.0271" />
      <joint joint="lm_coxa_pitch" coef="0.016" />
      <joint joint="lm_coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="lm_sternal_anterior_rotator">
      <joint joint="lm_coxa_yaw" coef="0.0666" />
      <joint joint="lm_coxa_pitch" coef="0.0202" />
      <joint joint="lm_coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="lm_sternal_posterior_rotator">
      <joint joint="lm_coxa_yaw" coef="0.0195" />
      <joint joint="lm_coxa_pitch" coef="-0.0326" />
      <joint joint="lm_coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="lm_sternal_adductor">
      <joint joint="lm_coxa_yaw" coef="0.0831" />
      <joint joint="lm_coxa_pitch" coef="-0.0612" />
      <joint joint="lm_coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="lm_trochanter_flexor_b">
      <joint joint="lm_trochanter_pitch" coef="0.0247" />
      <joint joint="lm_femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="lm_sterno_tergo_trochanter_extensor_a">
      <joint joint="lm_trochanter_pitch" coef="-0.03" />
      <joint joint="lm_femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="lm_sterno_tergo_trochanter_extensor_b">
      <joint joint="lm_trochanter_pitch" coef="-0.0369" />
      <joint joint="lm_femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="lm_accessory_trochanter_flexor">
      <joint joint="lm_trochanter_pitch" coef="0.0164" />
      <joint joint="lm_femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="lm_trochanter_extensor">
      <joint joint="lm_trochanter_pitch" coef="-0.0065" />
      <joint joint="lm_femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="lm_trochanter_flexor_a">
      <joint joint="lm_trochanter_pitch" coef="0.0334" />
      <joint joint="lm_femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="lm_tibia_flexor">
      <joint joint="lm_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="lm_tibia_extensor">
      <joint joint="lm_tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="lm_accessory_tibia_flexor">
      <joint joint="lm_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="lm_femur_reductor">
      <joint joint="lm_femur_roll" coef="0.02" />
    </fixed>
    <fixed name="lm_tarsus_depressor">
      <joint joint="lm_tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="lm_tarsus_levator">
      <joint joint="lm_tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="lm_long_tendon">
      <joint joint="lm_tarsus_pitch" coef="-0.01" />
    </fixed>
    <fixed name="lh_tergopleural_promotor_a">
      <joint joint="lh_coxa_yaw" coef="0.0306" />
      <joint joint="lh_coxa_pitch" coef="0.0272" />
      <joint joint="lh_coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="lh_tergopleural_promotor_b">
      <joint joint="lh_coxa_yaw" coef="0.0095" />
      <joint joint="lh_coxa_pitch" coef="0.0158" />
      <joint joint="lh_coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="lh_pleural_remotor_and_abductor">
      <joint joint="lh_coxa_yaw" coef="-0.054" />
      <joint joint="lh_coxa_pitch" coef="-0.0252" />
      <joint joint="lh_coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="lh_pleural_promotor">
      <joint joint="lh_coxa_yaw" coef="0.0271" />
      <joint joint="lh_coxa_pitch" coef="0.016" />
      <joint joint="lh_coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="lh_sternal_anterior_rotator">
      <joint joint="lh_coxa_yaw" coef="0.0666" />
      <joint joint="lh_coxa_pitch" coef="0.0202" />
      <joint joint="lh_coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="lh_sternal_posterior_rotator">
      <joint joint="lh_coxa_yaw" coef="0.0195" />
      <joint joint="lh_coxa_pitch" coef="-0.0326" />
      <joint joint="lh_coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="lh_sternal_adductor">
      <joint joint="lh_coxa_yaw" coef="0.0831" />
      <joint joint="lh_coxa_pitch" coef="-0.0612" />
      <joint joint="lh_coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="lh_trochanter_flexor_b">
      <joint joint="lh_trochanter_pitch" coef="0.0247" />
      <joint joint="lh_femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="lh_sterno_tergo_trochanter_extensor_a">
      <joint joint="lh_trochanter_pitch" coef="-0.03" />
      <joint joint="lh_femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="lh_sterno_tergo_trochanter_extensor_b">
      <joint joint="lh_trochanter_pitch" coef="-0.0369" />
      <joint joint="lh_femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="lh_accessory_trochanter_flexor">
      <joint joint="lh_trochanter_pitch" coef="0.0164" />
      <joint joint="lh_femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="lh_trochanter_extensor">
      <joint joint="lh_trochanter_pitch" coef="-0.0065" />
      <joint joint="lh_femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="lh_trochanter_flexor_a">
      <joint joint="lh_trochanter_pitch" coef="0.0334" />
      <joint joint="lh_femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="lh_tibia_flexor">
      <joint joint="lh_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="lh_tibia_extensor">
      <joint joint="lh_tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="lh_accessory_tibia_flexor">
      <joint joint="lh_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="lh_femur_reductor">
      <joint joint="lh_femur_roll" coef="0.02" />
    </fixed>
    <fixed name="lh_tarsus_depressor">
      <joint joint="lh_tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="lh_tarsus_levator">
      <joint joint="lh_tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="lh_long_tendon">
      <joint joint="lh_tarsus_pitch" coef="-0.01" />
    </fixed>
    <fixed name="rf_tergopleural_promotor_a">
      <joint joint="rf_coxa_yaw" coef="0.0306" />
      <joint joint="rf_coxa_pitch" coef="0.0272" />
      <joint joint="rf_coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="rf_tergopleural_promotor_b">
      <joint joint="rf_coxa_yaw" coef="0.0095" />
      <joint joint="rf_coxa_pitch" coef="0.0158" />
      <joint joint="rf_coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="rf_pleural_remotor_and_abductor">
      <joint joint="rf_coxa_yaw" coef="-0.054" />
      <joint joint="rf_coxa_pitch" coef="-0.0252" />
      <joint joint="rf_coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="rf_pleural_promotor">
      <joint joint="rf_coxa_yaw" coef="0.0271" />
      <joint joint="rf_coxa_pitch" coef="0.016" />
      <joint joint="rf_coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="rf_sternal_anterior_rotator">
      <joint joint="rf_coxa_yaw" coef="0.0666" />
      <joint joint="rf_coxa_pitch" coef="0.0202" />
      <joint joint="rf_coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="rf_sternal_posterior_rotator">
      <joint joint="rf_coxa_yaw" coef="0.0195" />
      <joint joint="rf_coxa_pitch" coef="-0.0326" />
      <joint joint="rf_coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="rf_sternal_adductor">
      <joint joint="rf_coxa_yaw" coef="0.0831" />
      <joint joint="rf_coxa_pitch" coef="-0.0612" />
      <joint joint="rf_coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="rf_trochanter_flexor_b">
      <joint joint="rf_trochanter_pitch" coef="0.0247" />
      <joint joint="rf_femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="rf_sterno_tergo_trochanter_extensor_a">
      <joint joint="rf_trochanter_pitch" coef="-0.03" />
      <joint joint="rf_femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="rf_sterno_tergo_trochanter_extensor_b">
      <joint joint="rf_trochanter_pitch" coef="-0.0369" />
      <joint joint="rf_femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="rf_accessory_trochanter_flexor">
      <joint joint="rf_trochanter_pitch" coef="0.0164" />
      <joint joint="rf_femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="rf_trochanter_extensor">
      <joint joint="rf_trochanter_pitch" coef="-0.0065" />
      <joint joint="rf_femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="rf_trochanter_flexor_a">
      <joint joint="rf_trochanter_pitch" coef="0.0334" />
      <joint joint="rf_femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="rf_tibia_flexor">
      <joint joint="rf_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="rf_tibia_extensor">
      <joint joint="rf_tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="rf_accessory_tibia_flexor">
      <joint joint="rf_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="rf_femur_reductor">
      <joint joint="rf_femur_roll" coef="0.02" />
    </fixed>
    <fixed name="rf_tarsus_depressor">
      <joint joint="rf_tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="rf_tarsus_levator">
      <joint joint="rf_tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="rf_long_tendon">
      <joint joint="rf_tarsus_pitch" coef="-0.01" />
    </fixed>
    <fixed name="rm_tergopleural_promotor_a">
      <joint joint="rm_coxa_yaw" coef="0.0306" />
      <joint joint="rm_coxa_pitch" coef="0.0272" />
      <joint joint="rm_coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="rm_tergopleural_promotor_b">
      <joint joint="rm_coxa_yaw" coef="0.0095" />
      <joint joint="rm_coxa_pitch" coef="0.0158" />
      <joint joint="rm_coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="rm_pleural_remotor_and_abductor">
      <joint joint="rm_coxa_yaw" coef="-0.054" />
      <joint joint="rm_coxa_pitch" coef="-0.0252" />
      <joint joint="rm_coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="rm_pleural_promotor">
      <joint joint="rm_coxa_yaw" coef="0.0271" />
      <joint joint="rm_coxa_pitch" coef="0.016" />
      <joint joint="rm_coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="rm_sternal_anterior_rotator">
      <joint joint="rm_coxa_yaw" coef="0.0666" />
      <joint joint="rm_coxa_pitch" coef="0.0202" />
      <joint joint="rm_coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="rm_sternal_posterior_rotator">
      <joint joint="rm_coxa_yaw" coef="0.0195" />
      <joint joint="rm_coxa_pitch" coef="-0.0326" />
      <joint joint="rm_coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="rm_sternal_adductor">
      <joint joint="rm_coxa_yaw" coef="0.0831" />
      <joint joint="rm_coxa_pitch" coef="-0.0612" />
      <joint joint="rm_coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="rm_trochanter_flexor_b">
      <joint joint="rm_trochanter_pitch" coef="0.0247" />
      <joint joint="rm_femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="rm_sterno_tergo_trochanter_extensor_a">
      <joint joint="rm_trochanter_pitch" coef="-0.03" />
      <joint joint="rm_femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="rm_sterno_tergo_trochanter_extensor_b">
      <joint joint="rm_trochanter_pitch" coef="-0.0369" />
      <joint joint="rm_femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="rm_accessory_trochanter_flexor">
      <joint joint="rm_trochanter_pitch" coef="0.0164" />
      <joint joint="rm_femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="rm_trochanter_extensor">
      <joint joint="rm_trochanter_pitch" coef="-0.0065" />
      <joint joint="rm_femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="rm_trochanter_flexor_a">
      <joint joint="rm_trochanter_pitch" coef="0.0334" />
      <joint joint="rm_femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="rm_tibia_flexor">
      <joint joint="rm_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="rm_tibia_extensor">
      <joint joint="rm_tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="rm_accessory_tibia_flexor">
      <joint joint="rm_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="rm_femur_reductor">
      <joint joint="rm_femur_roll" coef="0.02" />
    </fixed>
    <fixed name="rm_tarsus_depressor">
      <joint joint="rm_tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="rm_tarsus_levator">
      <joint joint="rm_tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="rm_long_tendon">
      <joint joint="rm_tarsus_pitch" coef="-0.01" />
    </fixed>
    <fixed name="rh_tergopleural_promotor_a">
      <joint joint="rh_coxa_yaw" coef="0.0306" />
      <joint joint="rh_coxa_pitch" coef="0.0272" />
      <joint joint="rh_coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="rh_tergopleural_promotor_b">
      <joint joint="rh_coxa_yaw" coef="0.0095" />
      <joint joint="rh_coxa_pitch" coef="0.0158" />
      <joint joint="rh_coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="rh_pleural_remotor_and_abductor">
      <joint joint="rh_coxa_yaw" coef="-0.054" />
      <joint joint="rh_coxa_pitch" coef="-0.0252" />
      <joint joint="rh_coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="rh_pleural_promotor">
      <joint joint="rh_coxa_yaw" coef="0.0271" />
      <joint joint="rh_coxa_pitch" coef="0.016" />
      <joint joint="rh_coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="rh_sternal_anterior_rotator">
      <joint joint="rh_coxa_yaw" coef="0.0666" />
      <joint joint="rh_coxa_pitch" coef="0.0202" />
      <joint joint="rh_coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="rh_sternal_posterior_rotator">
      <joint joint="rh_coxa_yaw" coef="0.0195" />
      <joint joint="rh_coxa_pitch" coef="-0.0326" />
      <joint joint="rh_coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="rh_sternal_adductor">
      <joint joint="rh_coxa_yaw" coef="0.0831" />
      <joint joint="rh_coxa_pitch" coef="-0.0612" />
      <joint joint="rh_coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="rh_trochanter_flexor_b">
      <joint joint="rh_trochanter_pitch" coef="0.0247" />
      <joint joint="rh_femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="rh_sterno_tergo_trochanter_extensor_a">
      <joint joint="rh_trochanter_pitch" coef="-0.03" />
      <joint joint="rh_femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="rh_sterno_tergo_trochanter_extensor_b">
      <joint joint="rh_trochanter_pitch" coef="-0.0369" />
      <joint joint="rh_femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="rh_accessory_trochanter_flexor">
      <joint joint="rh_trochanter_pitch" coef="0.0164" />
      <joint joint="rh_femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="rh_trochanter_extensor">
      <joint joint="rh_trochanter_pitch" coef="-0.0065" />
      <joint joint="rh_femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="rh_trochanter_flexor_a">
      <joint joint="rh_trochanter_pitch" coef="0.0334" />
      <joint joint="rh_femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="rh_tibia_flexor">
      <joint joint="rh_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="rh_tibia_extensor">
      <joint joint="rh_tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="rh_accessory_tibia_flexor">
      <joint joint="rh_tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="rh_femur_reductor">
      <joint joint="rh_femur_roll" coef="0.02" />
    </fixed>
    <fixed name="rh_tarsus_depressor">
      <joint joint="rh_tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="rh_tarsus_levator">
      <joint joint="rh_tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="rh_long_tendon">
      <joint joint="rh_tarsus_pitch" coef="-0.01" />
    </fixed>
  </tendon>
  <actuator>
    <general name="lf_tergopleural_promotor_a" tendon="lf_tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.039319999999999994 0.06517999999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 725.4 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 725.4 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="lf_tergopleural_promotor_b" tendon="lf_tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.014575000000000005 0.034254999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1390 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 1390 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="lf_pleural_remotor_and_abductor" tendon="lf_pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.10042000000000001 0.056879999999999986" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1400 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 1400 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="lf_pleural_promotor" tendon="lf_pleural_promotor" ctrlrange="0 1" lengthrange="-0.031185000000000018 0.07061499999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1565 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 1565 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="lf_sternal_anterior_rotator" tendon="lf_sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.09263000000000005 0.10006999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 53.91 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 53.91 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="lf_sternal_posterior_rotator" tendon="lf_sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.09696500000000002 0.040134999999999976" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 535.7 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 535.7 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="lf_sternal_adductor" tendon="lf_sternal_adductor" ctrlrange="0 1" lengthrange="-0.12868500000000005 0.17251499999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 209.4 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 209.4 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="lf_trochanter_flexor_b" tendon="lf_trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.09726499999999999 -0.021565" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1949 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 1949 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="lf_sterno_tergo_trochanter_extensor_a" tendon="lf_sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.022699999999999998 0.11420000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2067 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 2067 1 0.35 1.6 24 0.1 1.8" />
    <general name="lf_sterno_tergo_trochanter_extensor_b" tendon="lf_sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.028214999999999962 0.14051499999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 449.6 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 449.6 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="lf_accessory_trochanter_flexor" tendon="lf_accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.09172 -0.013819999999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 51.65 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 51.65 1 0.35 1.6 15 0.1 1.8" />
    <general name="lf_trochanter_extensor" tendon="lf_trochanter_extensor" ctrlrange="0 1" lengthrange="0.0015249999999999986 0.043344999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2412 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 2412 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="lf_trochanter_flexor_a" tendon="lf_trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.12984000000000004 -0.02784000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 711.8 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 711.8 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="lf_tibia_flexor" tendon="lf_tibia_flexor" ctrlrange="0 1" lengthrange="-0.06143499999999999 -0.013765" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2890 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 2890 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="lf_tibia_extensor" tendon="lf_tibia_extensor" ctrlrange="0 1" lengthrange="0.00437499999999999 0.11067499999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2352 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 2352 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="lf_accessory_tibia_flexor" tendon="lf_accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.053925 -0.00906499999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 830.9 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 830.9 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="lf_femur_reductor" tendon="lf_femur_reductor" ctrlrange="0 1" lengthrange="-0.017799999999999983 0.04890000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1821 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 1821 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="lf_tarsus_depressor" tendon="lf_tarsus_depressor" ctrlrange="0 1" lengthrange="-0.00544 0.026399999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3085 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 3085 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="lf_tarsus_levator" tendon="lf_tarsus_levator" ctrlrange="0 1" lengthrange="-0.02708999999999999 0.00741" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2548 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 2548 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="lf_long_tendon" tendon="lf_long_tendon" ctrlrange="0 1" lengthrange="-0.005749999999999998 0.022" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1074 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 1074 1 0.35 1.6 15.2 0.1 1.8" />
    <general name="lm_tergopleural_promotor_a" tendon="lm_tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.057408000000000015 0.04709199999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1160.64 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 1160.64 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="lm_tergopleural_promotor_b" tendon="lm_tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.01929400000000002 0.02953599999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2224 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 2224 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="lm_pleural_remotor_and_abductor" tendon="lm_pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.11458399999999996 0.04271600000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2240 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 2240 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="lm_pleural_promotor" tendon="lm_pleural_promotor" ctrlrange="0 1" lengthrange="-0.009770000000000029 0.09202999999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2504 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 2504 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="lm_sternal_anterior_rotator" tendon="lm_sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.08886200000000005 0.10383799999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 86.256 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 86.256 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="lm_sternal_posterior_rotator" tendon="lm_sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.11852400000000007 0.018575999999999926" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 857.1200000000001 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 857.1200000000001 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="lm_sternal_adductor" tendon="lm_sternal_adductor" ctrlrange="0 1" lengthrange="-0.008406000000000025 0.292794" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 335.04 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 335.04 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="lm_trochanter_flexor_b" tendon="lm_trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.09240699999999999 -0.016707" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3118.4 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 3118.4 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="lm_sterno_tergo_trochanter_extensor_a" tendon="lm_sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.01741999999999999 0.10892000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3307.2000000000003 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 3307.2000000000003 1 0.35 1.6 24 0.1 1.8" />
    <general name="lm_sterno_tergo_trochanter_extensor_b" tendon="lm_sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.02216099999999996 0.13446099999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 719.3600000000001 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 719.3600000000001 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="lm_accessory_trochanter_flexor" tendon="lm_accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.087952 -0.010052000000000005" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 82.64 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 82.64 1 0.35 1.6 15 0.1 1.8" />
    <general name="lm_trochanter_extensor" tendon="lm_trochanter_extensor" ctrlrange="0 1" lengthrange="-0.00010099999999998999 0.041719000000000006" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3859.2000000000003 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 3859.2000000000003 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="lm_trochanter_flexor_a" tendon="lm_trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.123136 -0.021135999999999988" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1138.8799999999999 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 1138.8799999999999 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="lm_tibia_flexor" tendon="lm_tibia_flexor" ctrlrange="0 1" lengthrange="-0.064724 -0.017054000000000014" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4624 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 4624 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="lm_tibia_extensor" tendon="lm_tibia_extensor" ctrlrange="0 1" lengthrange="0.01185 0.11814999999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3763.2000000000003 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 3763.2000000000003 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="lm_accessory_tibia_flexor" tendon="lm_accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.05721399999999999 -0.012353999999999976" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1329.44 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 1329.44 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="lm_femur_reductor" tendon="lm_femur_reductor" ctrlrange="0 1" lengthrange="-0.018599999999999978 0.04810000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2913.6000000000004 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 2913.6000000000004 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="lm_tarsus_depressor" tendon="lm_tarsus_depressor" ctrlrange="0 1" lengthrange="-0.006159999999999999 0.025679999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4936 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 4936 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="lm_tarsus_levator" tendon="lm_tarsus_levator" ctrlrange="0 1" lengthrange="-0.02636999999999999 0.008129999999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4076.8 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 4076.8 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="lm_long_tendon" tendon="lm_long_tendon" ctrlrange="0 1" lengthrange="-0.0063500000000000015 0.021399999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1718.4 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 1718.4 1 0.35 1.6 15.2 0.1 1.8" />
    <general name="lh_tergopleural_promotor_a" tendon="lh_tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.052580000000000016 0.051919999999999966" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1450.8 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 1450.8 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="lh_tergopleural_promotor_b" tendon="lh_tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.015315999999999996 0.033514" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2780 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 2780 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="lh_pleural_remotor_and_abductor" tendon="lh_pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.13529599999999997 0.022004000000000024" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2800 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 2800 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="lh_pleural_promotor" tendon="lh_pleural_promotor" ctrlrange="0 1" lengthrange="0.007408000000000053 0.10920800000000006" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3130 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 3130 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="lh_sternal_anterior_rotator" tendon="lh_sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.07201800000000003 0.12068199999999996" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 107.82 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 107.82 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="lh_sternal_posterior_rotator" tendon="lh_sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.133882 0.0032179999999999986" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1071.4 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 1071.4 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="lh_sternal_adductor" tendon="lh_sternal_adductor" ctrlrange="0 1" lengthrange="0.03478799999999993 0.33598799999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 418.8 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 418.8 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="lh_trochanter_flexor_b" tendon="lh_trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.084645 -0.008945000000000008" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3898 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 3898 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="lh_sterno_tergo_trochanter_extensor_a" tendon="lh_sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.011869999999999992 0.10337000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4134 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 4134 1 0.35 1.6 24 0.1 1.8" />
    <general name="lh_sterno_tergo_trochanter_extensor_b" tendon="lh_sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.01808700000000002 0.130387" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 899.2 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 899.2 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="lh_accessory_trochanter_flexor" tendon="lh_accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.079408 -0.0015080000000000093" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 103.3 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 103.3 1 0.35 1.6 15 0.1 1.8" />
    <general name="lh_trochanter_extensor" tendon="lh_trochanter_extensor" ctrlrange="0 1" lengthrange="-0.0043159999999999865 0.03750400000000001" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4824 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 4824 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="lh_trochanter_flexor_a" tendon="lh_trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.11179700000000001 -0.009797" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1423.6 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 1423.6 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="lh_tibia_flexor" tendon="lh_tibia_flexor" ctrlrange="0 1" lengthrange="-0.06529600000000002 -0.01762600000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 5780 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 5780 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="lh_tibia_extensor" tendon="lh_tibia_extensor" ctrlrange="0 1" lengthrange="0.013149999999999967 0.11944999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4704 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 4704 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="lh_accessory_tibia_flexor" tendon="lh_accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.057786000000000004 -0.012925999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1661.8 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 1661.8 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="lh_femur_reductor" tendon="lh_femur_reductor" ctrlrange="0 1" lengthrange="-0.023599999999999982 0.04310000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3642 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 3642 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="lh_tarsus_depressor" tendon="lh_tarsus_depressor" ctrlrange="0 1" lengthrange="-0.006639999999999993 0.0252" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 6170 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 6170 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="lh_tarsus_levator" tendon="lh_tarsus_levator" ctrlrange="0 1" lengthrange="-0.025889999999999996 0.008609999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 5096 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 5096 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="lh_long_tendon" tendon="lh_long_tendon" ctrlrange="0 1" lengthrange="-0.006749999999999999 0.020999999999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2148 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 2148 1 0.35 1.6 15.2 0.1 1.8" />
    <general name="rf_tergopleural_promotor_a" tendon="rf_tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.039319999999999994 0.06517999999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 725.4 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 725.4 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="rf_tergopleural_promotor_b" tendon="rf_tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.014575000000000005 0.034254999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1390 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 1390 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="rf_pleural_remotor_and_abductor" tendon="rf_pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.10042000000000001 0.056879999999999986" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1400 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 1400 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="rf_pleural_promotor" tendon="rf_pleural_promotor" ctrlrange="0 1" lengthrange="-0.031185000000000018 0.07061499999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1565 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 1565 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="rf_sternal_anterior_rotator" tendon="rf_sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.09263000000000005 0.10006999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 53.91 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 53.91 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="rf_sternal_posterior_rotator" tendon="rf_sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.09696500000000002 0.040134999999999976" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 535.7 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 535.7 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="rf_sternal_adductor" tendon="rf_sternal_adductor" ctrlrange="0 1" lengthrange="-0.12868500000000005 0.17251499999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 209.4 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 209.4 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="rf_trochanter_flexor_b" tendon="rf_trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.09726499999999999 -0.021565" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1949 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 1949 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="rf_sterno_tergo_trochanter_extensor_a" tendon="rf_sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.022699999999999998 0.11420000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2067 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 2067 1 0.35 1.6 24 0.1 1.8" />
    <general name="rf_sterno_tergo_trochanter_extensor_b" tendon="rf_sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.028214999999999962 0.14051499999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 449.6 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 449.6 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="rf_accessory_trochanter_flexor" tendon="rf_accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.09172 -0.013819999999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 51.65 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 51.65 1 0.35 1.6 15 0.1 1.8" />
    <general name="rf_trochanter_extensor" tendon="rf_trochanter_extensor" ctrlrange="0 1" lengthrange="0.0015249999999999986 0.043344999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2412 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 2412 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="rf_trochanter_flexor_a" tendon="rf_trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.12984000000000004 -0.02784000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 711.8 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 711.8 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="rf_tibia_flexor" tendon="rf_tibia_flexor" ctrlrange="0 1" lengthrange="-0.06143499999999999 -0.013765" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2890 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 2890 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="rf_tibia_extensor" tendon="rf_tibia_extensor" ctrlrange="0 1" lengthrange="0.00437499999999999 0.11067499999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2352 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 2352 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="rf_accessory_tibia_flexor" tendon="rf_accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.053925 -0.00906499999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 830.9 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 830.9 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="rf_femur_reductor" tendon="rf_femur_reductor" ctrlrange="0 1" lengthrange="-0.017799999999999983 0.04890000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1821 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 1821 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="rf_tarsus_depressor" tendon="rf_tarsus_depressor" ctrlrange="0 1" lengthrange="-0.00544 0.026399999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3085 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 3085 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="rf_tarsus_levator" tendon="rf_tarsus_levator" ctrlrange="0 1" lengthrange="-0.02708999999999999 0.00741" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2548 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 2548 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="rf_long_tendon" tendon="rf_long_tendon" ctrlrange="0 1" lengthrange="-0.005749999999999998 0.022" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1074 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 1074 1 0.35 1.6 15.2 0.1 1.8" />
    <general name="rm_tergopleural_promotor_a" tendon="rm_tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.057408000000000015 0.04709199999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1160.64 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 1160.64 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="rm_tergopleural_promotor_b" tendon="rm_tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.01929400000000002 0.02953599999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2224 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 2224 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="rm_pleural_remotor_and_abductor" tendon="rm_pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.11458399999999996 0.04271600000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2240 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 2240 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="rm_pleural_promotor" tendon="rm_pleural_promotor" ctrlrange="0 1" lengthrange="-0.009770000000000029 0.09202999999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2504 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 2504 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="rm_sternal_anterior_rotator" tendon="rm_sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.08886200000000005 0.10383799999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 86.256 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 86.256 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="rm_sternal_posterior_rotator" tendon="rm_sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.11852400000000007 0.018575999999999926" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 857.1200000000001 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 857.1200000000001 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="rm_sternal_adductor" tendon="rm_sternal_adductor" ctrlrange="0 1" lengthrange="-0.008406000000000025 0.292794" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 335.04 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 335.04 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="rm_trochanter_flexor_b" tendon="rm_trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.09240699999999999 -0.016707" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3118.4 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 3118.4 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="rm_sterno_tergo_trochanter_extensor_a" tendon="rm_sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.01741999999999999 0.10892000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3307.2000000000003 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 3307.2000000000003 1 0.35 1.6 24 0.1 1.8" />
    <general name="rm_sterno_tergo_trochanter_extensor_b" tendon="rm_sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.02216099999999996 0.13446099999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 719.3600000000001 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 719.3600000000001 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="rm_accessory_trochanter_flexor" tendon="rm_accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.087952 -0.010052000000000005" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 82.64 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 82.64 1 0.35 1.6 15 0.1 1.8" />
    <general name="rm_trochanter_extensor" tendon="rm_trochanter_extensor" ctrlrange="0 1" lengthrange="-0.00010099999999998999 0.041719000000000006" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3859.2000000000003 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 3859.2000000000003 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="rm_trochanter_flexor_a" tendon="rm_trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.123136 -0.021135999999999988" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1138.8799999999999 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 1138.8799999999999 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="rm_tibia_flexor" tendon="rm_tibia_flexor" ctrlrange="0 1" lengthrange="-0.064724 -0.017054000000000014" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4624 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 4624 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="rm_tibia_extensor" tendon="rm_tibia_extensor" ctrlrange="0 1" lengthrange="0.01185 0.11814999999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3763.2000000000003 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 3763.2000000000003 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="rm_accessory_tibia_flexor" tendon="rm_accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.05721399999999999 -0.012353999999999976" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1329.44 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 1329.44 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="rm_femur_reductor" tendon="rm_femur_reductor" ctrlrange="0 1" lengthrange="-0.018599999999999978 0.04810000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2913.6000000000004 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 2913.6000000000004 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="rm_tarsus_depressor" tendon="rm_tarsus_depressor" ctrlrange="0 1" lengthrange="-0.006159999999999999 0.025679999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4936 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 4936 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="rm_tarsus_levator" tendon="rm_tarsus_levator" ctrlrange="0 1" lengthrange="-0.02636999999999999 0.008129999999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4076.8 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 4076.8 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="rm_long_tendon" tendon="rm_long_tendon" ctrlrange="0 1" lengthrange="-0.0063500000000000015 0.021399999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1718.4 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 1718.4 1 0.35 1.6 15.2 0.1 1.8" />
    <general name="rh_tergopleural_promotor_a" tendon="rh_tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.052580000000000016 0.051919999999999966" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1450.8 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 1450.8 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="rh_tergopleural_promotor_b" tendon="rh_tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.015315999999999996 0.033514" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2780 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 2780 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="rh_pleural_remotor_and_abductor" tendon="rh_pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.13529599999999997 0.022004000000000024" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2800 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 2800 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="rh_pleural_promotor" tendon="rh_pleural_promotor" ctrlrange="0 1" lengthrange="0.007408000000000053 0.10920800000000006" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3130 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 3130 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="rh_sternal_anterior_rotator" tendon="rh_sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.07201800000000003 0.12068199999999996" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 107.82 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 107.82 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="rh_sternal_posterior_rotator" tendon="rh_sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.133882 0.0032179999999999986" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1071.4 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 1071.4 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="rh_sternal_adductor" tendon="rh_sternal_adductor" ctrlrange="0 1" lengthrange="0.03478799999999993 0.33598799999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 418.8 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 418.8 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="rh_trochanter_flexor_b" tendon="rh_trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.084645 -0.008945000000000008" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3898 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 3898 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="rh_sterno_tergo_trochanter_extensor_a" tendon="rh_sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.011869999999999992 0.10337000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4134 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 4134 1 0.35 1.6 24 0.1 1.8" />
    <general name="rh_sterno_tergo_trochanter_extensor_b" tendon="rh_sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.01808700000000002 0.130387" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 899.2 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 899.2 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="rh_accessory_trochanter_flexor" tendon="rh_accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.079408 -0.0015080000000000093" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 103.3 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 103.3 1 0.35 1.6 15 0.1 1.8" />
    <general name="rh_trochanter_extensor" tendon="rh_trochanter_extensor" ctrlrange="0 1" lengthrange="-0.0043159999999999865 0.03750400000000001" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4824 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 4824 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="rh_trochanter_flexor_a" tendon="rh_trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.11179700000000001 -0.009797" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1423.6 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 1423.6 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="rh_tibia_flexor" tendon="rh_tibia_flexor" ctrlrange="0 1" lengthrange="-0.06529600000000002 -0.01762600000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 5780 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 5780 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="rh_tibia_extensor" tendon="rh_tibia_extensor" ctrlrange="0 1" lengthrange="0.013149999999999967 0.11944999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 4704 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 4704 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="rh_accessory_tibia_flexor" tendon="rh_accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.057786000000000004 -0.012925999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1661.8 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 1661.8 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="rh_femur_reductor" tendon="rh_femur_reductor" ctrlrange="0 1" lengthrange="-0.023599999999999982 0.04310000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3642 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 3642 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="rh_tarsus_depressor" tendon="rh_tarsus_depressor" ctrlrange="0 1" lengthrange="-0.006639999999999993 0.0252" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 6170 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 6170 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="rh_tarsus_levator" tendon="rh_tarsus_levator" ctrlrange="0 1" lengthrange="-0.025889999999999996 0.008609999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 5096 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 5096 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="rh_long_tendon" tendon="rh_long_tendon" ctrlrange="0 1" lengthrange="-0.006749999999999999 0.020999999999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2148 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 2148 1 0.35 1.6 15.2 0.1 1.8" />
  </actuator>
  <keyframe>
    <key name="default" qpos="0 0 1.353 1 0 0 0 -0.25 0.4 0.7 -2.25 0.3 1.55 -0.6 0 0.05 1.8 -2.079 0.25 1.75 -0.55 0.05 0.35 2.35 -1.873 -0.1 1.8 -0.5 -0.25 0.4 0.7 -2.25 0.3 1.55 -0.6 0 0.05 1.8 -2.079 0.25 1.75 -0.55 0.05 0.35 2.35 -1.873 -0.1 1.8 -0.5" />
  </keyframe>
</mujoco>
